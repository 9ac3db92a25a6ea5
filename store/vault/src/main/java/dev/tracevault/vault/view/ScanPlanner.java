package dev.tracevault.vault.view;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Field;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.overlap.Duplicates;
import dev.tracevault.vault.overlap.Overlaps;
import dev.tracevault.vault.policy.Mask;
import dev.tracevault.vault.scan.Estimate;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripe;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Plans the scans of one query, and keeps track of how far they have got and how exact they are. Thread-safe. */
public final class ScanPlanner {
    private final Vault vault;
    private final Snapshot snapshot;
    private final Views views;
    private final boolean takesShares;
    private final Runnable checkCancelled;
    private final Set<Estimate> estimates = ConcurrentHashMap.newKeySet();
    private final LongAdder rowsToRead = new LongAdder();

    /** {@code checkCancelled} throws once the query should stop. */
    public ScanPlanner(Vault vault, Snapshot snapshot, QueryScope scope, Runnable checkCancelled) {
        this.vault = vault;
        this.snapshot = snapshot;
        this.views = new Views(snapshot.tables(), scope);
        this.takesShares = scope.takesShares();
        this.checkCancelled = checkCancelled;
    }

    /** Changes whenever the rows of a view may. */
    public static Stream<DataFile> filesBehind(Snapshot snapshot, View view) {
        List<DataFile> files = view.scan(List.of(), Filter.ANY).select(snapshot.files(view.stored()));
        return (view.shape() == Shape.TRAFFIC ? Overlaps.filesAround(snapshot, files) : files).stream();
    }

    public Views views() {
        return views;
    }

    public List<DataFile> files(View view, Filter conditions) {
        return view.scan(List.of(), conditions).select(snapshot.files(view.stored()));
    }

    /** The stripes that a scan of the view must read. Fails, naming the key, if one that it needs is missing. */
    public List<Stripe> begin(View view, Scan scan) {
        scan.filter().columns().forEach(column -> requireUsable(view.stored(), column));
        vault.requireKeys(view.stored(), scan.storedColumns());
        List<DataFile> files = files(view, scan.conditions());
        rowsToRead.add(files.stream().mapToLong(DataFile::rows).sum());
        if (vault.mayLackPseudonyms(view.stored(), scan.storedColumns(), files)) {
            estimates.add(Estimate.MISSING_PSEUDONYMS);
        }
        if (view.shape() != Shape.TRAFFIC) {
            if (!files.isEmpty()
                    && mayHoldSeveralSensorsCaptures(view)
                    && Overlaps.isCapturedTwice(snapshot, scan.range())) {
                estimates.add(Estimate.CAPTURED_TWICE);
            }
            return Stripe.allOf(files);
        }
        Filter observers = ScopeFilters.of(view.stored(), view.scope().keeping(Field::choosesObservers));
        Duplicates duplicates =
                vault.overlaps().find(snapshot, files, scan.range(), view.counting(), observers, checkCancelled);
        duplicates.estimateFor(files).ifPresent(estimates::add);
        return duplicates.stripesOf(files);
    }

    /** How much of what has begun is done, from 0 to 1. */
    public double progress(long rowsRead) {
        long total = rowsToRead.sum();
        return total == 0 ? 0 : Math.min(1, (double) rowsRead / total);
    }

    public void add(Collection<Estimate> found) {
        estimates.addAll(found);
    }

    /** Why the answer is not exact, in words. */
    public List<String> notes() {
        return estimates.stream().sorted().map(Estimate::text).toList();
    }

    /** Plain SQL asks for the rows as they are stored, but a report is about what happened. */
    private boolean mayHoldSeveralSensorsCaptures(View view) {
        return takesShares
                && view.schema().isEmpty()
                && !view.stored().columnsWith(ColumnRole.CONNECTION_ID).isEmpty()
                && view.scope().selectors().stream()
                        .noneMatch(selector -> selector.field() == Field.SENSOR
                                && selector.included().size() == 1);
    }

    /** A filter on a column that shows only NULL would give a wrong answer, and no sign of it. */
    private void requireUsable(Table table, Column column) {
        if (vault.isMasked(table, column) && vault.policy().mask(table.name(), column) != Mask.PSEUDONYM) {
            throw new TracevaultException("cannot filter by " + table.name() + "." + column.name()
                    + ": it is masked, and shows only NULL without the key '"
                    + vault.policy().keyName(table.name(), column).orElseThrow() + "'");
        }
    }
}
