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

/**
 * Adds to a transaction's commit what keeps derived data current. So far, the only derived data is the list of
 * duplicate flows.
 */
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
     * Returns the change together with the derived data that it calls for. It is called again, with a newer head, if
     * another writer commits first.
     *
     * @param screened added files that are known not to repeat each other
     * @param isRequested whether the user asked for the update, in which case nothing is put off and a failure is an
     *     error
     */
    Change addTo(Change change, Snapshot head, List<DataFile> screened, boolean isRequested) {
        Snapshot changed = head.with(change);
        List<DataFile> flows = changed.files(Flows.TABLE);
        if (!isRequested && flows.equals(head.files(Flows.TABLE))) {
            unused = List.of();
            return change;
        }
        if (!flows.equals(flowsOfUpdate)) {
            flowsOfUpdate = flows;
            update = tryUpdate(changed, screened, isRequested);
        }
        unused = Overlaps.unusedIn(changed.withOverlapStates(update.states()));
        return change.withDerived(update.states(), update.added(), unused);
    }

    /** The derived files that the change removes. */
    List<DataFile> unused() {
        return unused;
    }

    private Overlaps.Update tryUpdate(Snapshot changed, List<DataFile> screened, boolean isRequested) {
        try {
            return overlaps.update(changed, screened, !isRequested, writers);
        } catch (TracevaultException e) {
            if (isRequested) {
                throw e;
            }
            // An unreadable old file must not stop new rows from being stored. A query that needs it will report the
            // error.
            return Overlaps.Update.NONE;
        }
    }
}
