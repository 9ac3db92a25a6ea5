package dev.tracevault.vault;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Change;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.overlap.Overlaps;
import dev.tracevault.vault.write.TaskWriter;
import java.util.List;
import java.util.function.Supplier;

/** Makes one transaction's commit keep derived data current. So far, that is where observers overlap. */
final class DerivedData {
    private final Overlaps overlaps;
    private final Supplier<TaskWriter> writers;
    private List<DataFile> flowsOfUpdate = List.of();
    private Overlaps.Update update = Overlaps.Update.NONE;
    private List<DataFile> unused = List.of();

    DerivedData(Overlaps overlaps, Supplier<TaskWriter> writers) {
        this.overlaps = overlaps;
        this.writers = writers;
    }

    /**
     * Adds to a change what follows from it. It is called again, with a newer head, if another writer commits first.
     *
     * @param ofOneObserver added files that are known to need no comparing with each other
     * @param isAskedFor whether to do all that is due, and to fail if that cannot be done
     */
    Change addTo(Change change, Snapshot head, List<DataFile> ofOneObserver, boolean isAskedFor) {
        Snapshot changed = head.with(change);
        List<DataFile> flows = changed.files(Flows.TABLE);
        if (!isAskedFor && flows.equals(head.files(Flows.TABLE))) {
            unused = List.of();
            return change;
        }
        if (!flows.equals(flowsOfUpdate)) {
            flowsOfUpdate = flows;
            update = tryUpdate(changed, ofOneObserver, isAskedFor);
        }
        unused = Overlaps.unusedIn(changed.withOverlapStates(update.states()));
        return change.withDerived(update.states(), update.added(), unused);
    }

    /** The derived files that the change removes. */
    List<DataFile> unused() {
        return unused;
    }

    private Overlaps.Update tryUpdate(Snapshot changed, List<DataFile> ofOneObserver, boolean isAskedFor) {
        try {
            return overlaps.update(changed, ofOneObserver, !isAskedFor, writers);
        } catch (TracevaultException e) {
            if (isAskedFor) {
                throw e;
            }
            // An old file that cannot be read must not keep new rows out. A query that needs it will say what is wrong.
            return Overlaps.Update.NONE;
        }
    }
}
