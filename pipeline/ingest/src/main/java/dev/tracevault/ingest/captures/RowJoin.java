package dev.tracevault.ingest.captures;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings together the new and the stored rows that have the same key. If they would not fit in memory, the files are
 * read several times, each time for a share of the keys.
 */
final class RowJoin {
    /** A loaded row takes under 1 KiB, so this is at most a third of the heap. */
    static final long ROWS_IN_MEMORY = Math.max(10_000, Runtime.getRuntime().maxMemory() / 3 / 1024);

    /** A table's rows at some times. {@code key} gives null for a row that is not wanted. */
    record Part(Table table, TimeSpans times, Function<Row, @Nullable Object> key) {}

    /** Takes the rows of one key: first the new ones, then the stored ones. */
    interface Group {
        void add(LoadedRow row);
    }

    private interface Visitor {
        void visit(Part part, DataFile file, int position, Row row, Object key);
    }

    private final Comparison comparison;

    RowJoin(Comparison comparison) {
        this.comparison = comparison;
    }

    /** Calls {@code action} with the groups of each share, unless one side has no rows.  */
    <G extends Group> void run(List<Part> parts, Supplier<G> newGroup, Consumer<Collection<G>> action) {
        runUntil(() -> false, parts, newGroup, action);
    }

    /** As {@link #run}, but leaves out the remaining shares once {@code isDone}. */
    <G extends Group> void runUntil(
            BooleanSupplier isDone, List<Part> parts, Supplier<G> newGroup, Consumer<Collection<G>> action) {
        long shares = countShares(parts);
        for (long share = 0; share < shares && !isDone.getAsBoolean(); share++) {
            long current = share;
            Map<Object, G> groups = new LinkedHashMap<>();
            for (boolean isNew : List.of(true, false)) {
                scan(parts, isNew, (part, file, position, row, key) -> {
                    if (Math.floorMod(Hashes.mix(key.hashCode()), shares) == current) {
                        groups.computeIfAbsent(key, unused -> newGroup.get())
                                .add(new LoadedRow(part.table(), file, position, isNew, row));
                    }
                });
            }
            action.accept(groups.values());
        }
    }

    private long countShares(List<Part> parts) {
        long newRows = rowsInFiles(parts, true);
        long storedRows = rowsInFiles(parts, false);
        if (newRows == 0 || storedRows == 0) {
            return 0;
        }
        if (newRows + storedRows <= ROWS_IN_MEMORY) {
            return 1;
        }
        long[] wanted = {0};
        List.of(true, false).forEach(isNew -> scan(parts, isNew, (part, file, position, row, key) -> wanted[0]++));
        return (wanted[0] + ROWS_IN_MEMORY - 1) / ROWS_IN_MEMORY;
    }

    private long rowsInFiles(List<Part> parts, boolean isNew) {
        return parts.stream()
                .flatMap(part -> filesOf(part, isNew).stream())
                .mapToLong(DataFile::rows)
                .sum();
    }

    private List<DataFile> filesOf(Part part, boolean isNew) {
        return comparison.files(part.table(), part.times()).stream()
                .filter(file -> comparison.isNew(file) == isNew)
                .toList();
    }

    private void scan(List<Part> parts, boolean isNew, Visitor visitor) {
        for (Part part : parts) {
            for (DataFile file : filesOf(part, isNew)) {
                int[] position = {0};
                comparison.vault.forEachRow(List.of(file), part.table().columns(), row -> {
                    if (comparison.includes(file, row.getLong(Table.SOURCE_ID), part.table())) {
                        Object key = part.key().apply(row);
                        if (key != null) {
                            visitor.visit(part, file, position[0], row, key);
                        }
                    }
                    position[0]++;
                });
            }
        }
    }
}
