package dev.tracevault.vault;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Rows of one table that have been chosen for deletion. Choosing changes nothing, so they can be shown before {@link
 * Transaction#delete} deletes them.
 */
public record Deletion(Table table, List<InFile> files) {
    /**
     * The chosen rows of one file.
     *
     * @param positions their places in the file, counted from 0; not used if all of its rows are chosen
     * @param span from their earliest start to their latest end
     */
    public record InFile(DataFile file, long rows, BitSet positions, Bounds span) {
        static InFile whole(DataFile file) {
            return new InFile(file, file.rows(), new BitSet(0), file.span());
        }

        boolean isWhole() {
            return rows == file.rows();
        }
    }

    /**
     * Chooses the rows that match. Files are read in parallel, but each file's rows are tested in order, once each.
     *
     * @param columns the columns that {@code matches} reads, apart from the start and end times
     */
    public static Deletion find(
            Vault vault, Table table, List<DataFile> files, List<Column> columns, Predicate<Row> matches) {
        return new Deletion(
                table,
                files.parallelStream()
                        .flatMap(file -> find(vault, table, file, columns, matches).stream())
                        .toList());
    }

    /** Chooses the rows that came from these sources. */
    public static Deletion ofSources(Vault vault, Table table, List<DataFile> files, Set<Long> sourceIds) {
        Column source = table.columns().get(Table.SOURCE_ID.index());
        return find(vault, table, files, List.of(source), row -> sourceIds.contains(row.getLong(source)));
    }

    /** Chooses every row of these files, without reading them. */
    public static Deletion ofWholeFiles(Table table, List<DataFile> files) {
        return new Deletion(table, files.stream().map(InFile::whole).toList());
    }

    /** Chooses the matching rows of one file. The result is empty if none matches. */
    public static Optional<InFile> find(
            Vault vault, Table table, DataFile file, List<Column> columns, Predicate<Row> matches) {
        Column start = table.columns().get(Table.TS.index());
        Column end = table.endTime().orElse(start);
        BitSet positions = new BitSet();
        LongSummaryStatistics times = new LongSummaryStatistics();
        int[] next = {0};
        vault.forEachRow(
                List.of(file),
                Stream.concat(columns.stream(), Stream.of(start, end))
                        .distinct()
                        .toList(),
                row -> {
                    if (matches.test(row)) {
                        positions.set(next[0]);
                        times.accept(row.getLong(start));
                        times.accept(Math.max(row.getLong(start), row.getLong(end)));
                    }
                    next[0] = Math.incrementExact(next[0]);
                });
        return positions.isEmpty()
                ? Optional.empty()
                : Optional.of(new InFile(
                        file, positions.cardinality(), positions, new Bounds(times.getMin(), times.getMax())));
    }

    public long rows() {
        return files.stream().mapToLong(InFile::rows).sum();
    }
}
