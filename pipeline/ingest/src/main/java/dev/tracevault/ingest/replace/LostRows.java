package dev.tracevault.ingest.replace;

import dev.tracevault.model.Column;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The rows that a replay gives in the place of some damaged files, and that the vault lacks. */
final class LostRows {
    /**
     * What one or more sources would add.
     *
     * @param starts the earliest and the latest {@code ts}
     */
    record Extent(long rows, Bounds starts, long maxEndMicros) {
        static final Extent NONE = new Extent(0, Bounds.NONE, Long.MIN_VALUE);

        static Extent of(DataFile file) {
            return new Extent(file.rows(), file.starts(), file.maxEndMicros());
        }

        Extent plus(Extent other) {
            return new Extent(rows + other.rows, starts.with(other.starts), Math.max(maxEndMicros, other.maxEndMicros));
        }
    }

    private final Vault vault;
    private final Table table;
    private final Bounds starts;
    private final long expiredUntilMicros;
    private final List<DataFile> replayed;
    private final Set<Long> sourceIds;
    private final List<Column> compared;
    private final long[] storedHashes;
    private final Map<Long, Long> unmatchedBySource = new HashMap<>();
    private final Map<Long, Extent> bySource = new HashMap<>();

    /**
     * Compares the replay's rows with the vault's.
     *
     * @param starts the times, within one day, at which the damaged files' rows began
     * @param expiredUntilMicros rows that ended by this time are left out
     */
    LostRows(
            Vault vault,
            Snapshot snapshot,
            Table table,
            Bounds starts,
            long expiredUntilMicros,
            Replay replay,
            Set<Long> sourceIds) {
        this.vault = vault;
        this.table = table;
        this.starts = starts;
        this.expiredUntilMicros = expiredUntilMicros;
        this.replayed = replay.files();
        this.sourceIds = sourceIds;
        this.compared =
                table.columns().stream().filter(column -> !column.isInternal()).toList();
        LongStream.Builder hashes = LongStream.builder();
        forEachRow(snapshot.files(table), row -> {
            hashes.add(hashOf(row));
            unmatchedBySource.merge(row.getLong(Table.SOURCE_ID), 1L, Long::sum);
        });
        this.storedHashes = hashes.build().sorted().toArray();
        compare(
                row -> unmatchedBySource.merge(row.getLong(Table.SOURCE_ID), -1L, Long::sum),
                row -> bySource.merge(
                        row.getLong(Table.SOURCE_ID),
                        new Extent(1, new Bounds(row.getLong(Table.TS), row.getLong(Table.TS)), endOf(row)),
                        Extent::plus));
    }

    /** Whether the replay gave every row that the vault still has of this source, in these times. */
    boolean agreesOn(long sourceId) {
        return unmatchedBySource.getOrDefault(sourceId, 0L) == 0;
    }

    Extent of(Set<Long> ids) {
        return ids.stream().map(id -> bySource.getOrDefault(id, Extent.NONE)).reduce(Extent.NONE, Extent::plus);
    }

    /** Adds these sources' lost rows to the transaction, each under its own sensor. */
    void write(Set<Long> ids, Transaction transaction) {
        Map<Optional<String>, RowWriter> writers = new HashMap<>();
        compare(row -> {}, row -> {
            if (ids.contains(row.getLong(Table.SOURCE_ID))) {
                row.copyTo(writers.computeIfAbsent(
                        Optional.ofNullable(row.getText(Table.SENSOR)),
                        sensor -> transaction.newSink(sensor.orElse(null)).writer(table)));
            }
        });
    }

    /** Pairs each replayed row with at most one equal stored row, as equal rows may really repeat. */
    private void compare(Consumer<Row> stored, Consumer<Row> lost) {
        int[] usedByFirst = new int[storedHashes.length];
        forEachRow(replayed, row -> {
            long hash = hashOf(row);
            int first = firstAtLeast(hash);
            int next = first < storedHashes.length ? first + usedByFirst[first] : first;
            if (next < storedHashes.length && storedHashes[first] == hash && storedHashes[next] == hash) {
                usedByFirst[first]++;
                stored.accept(row);
            } else if (endOf(row) > expiredUntilMicros) {
                lost.accept(row);
            }
        });
    }

    private int firstAtLeast(long hash) {
        int low = 0;
        for (int high = storedHashes.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (storedHashes[middle] < hash) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private void forEachRow(List<DataFile> files, Consumer<Row> action) {
        vault.forEachRow(
                files.stream()
                        .filter(file -> file.table().equals(table.name())
                                && file.starts().overlaps(starts))
                        .toList(),
                table.columns(),
                row -> {
                    if (starts.contains(row.getLong(Table.TS)) && sourceIds.contains(row.getLong(Table.SOURCE_ID))) {
                        action.accept(row);
                    }
                });
    }

    private long endOf(Row row) {
        return Math.max(row.getLong(Table.TS), row.getLong(table.endTime().orElse(Table.TS)));
    }

    private long hashOf(Row row) {
        List<@Nullable Object> values = row.values();
        long hash = row.getLong(Table.TS);
        for (Column column : compared) {
            hash = Hashes.mix(Hashes.mix(hash) + Objects.hashCode(values.get(column.index())));
        }
        return hash;
    }
}
