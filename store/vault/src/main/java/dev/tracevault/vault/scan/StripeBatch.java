package dev.tracevault.vault.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Column;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.FileReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stripe's stored rows: first the columns that a filter tests, and the others only for the batches that are
 * completed. Its vectors are refilled, never replaced.
 */
final class StripeBatch extends StoredBatch {
    private final FileReader reader;
    private final Bounds wantedRows;
    private final FileReader.Rows first;
    private final FileReader.@Nullable Rows later;

    /** Starts reading these columns from the row groups that may pass {@code rowGroups}, and have wanted rows. */
    StripeBatch(
            FileReader reader,
            List<Column> columns,
            Predicate<Column> isReadFirst,
            Filter rowGroups,
            Bounds wantedRows,
            int capacity) {
        super(columns);
        this.wantedRows = wantedRows;
        this.reader = reader;
        // In a small stripe, looking for ways to read less takes longer than reading everything.
        boolean isLarge = reader.hasSeveralRowGroups();
        List<Column> firstColumns = new ArrayList<>();
        List<Column> laterColumns = new ArrayList<>();
        for (Column column : columns) {
            if (isLarge && !reader.mayHaveValues(column)) {
                // ORC takes nearly as long to read NULLs as values.
                byIndex[column.index()] = allNull(column, capacity);
            } else {
                (!isLarge || isReadFirst.test(column) ? firstColumns : laterColumns).add(column);
            }
        }
        this.first = reader.rows(firstColumns, isLarge ? RowGroups.searchFor(rowGroups, firstColumns) : null, capacity);
        firstColumns.forEach(column -> byIndex[column.index()] = first.vector(column));
        FileReader.Rows rest = reader.rows(laterColumns, null, capacity);
        laterColumns.forEach(column -> byIndex[column.index()] = rest.vector(column));
        this.later = laterColumns.isEmpty() ? null : rest;

        if (columns.contains(Flows.DIRECTION)
                && !reader.has(Flows.DIRECTION)
                && Flows.EXPORTED_COUNTERS.stream().anyMatch(reader::mayHaveValues)) {
            BytesColumnVector unknown = new BytesColumnVector(1);
            unknown.initBuffer();
            unknown.fill(Flows.UNKNOWN_DIRECTION.getBytes(UTF_8));
            byIndex[Flows.DIRECTION.index()] = unknown;
        }
    }

    @Override
    boolean next() {
        if (wantedRows.isEmpty()) {
            return false;
        }
        if (first.nextRowNumber() < wantedRows.first()) {
            first.skipTo((int) wantedRows.first());
        }
        firstRow = first.nextRowNumber();
        size = firstRow > wantedRows.last() ? 0 : first.next();
        return size > 0;
    }

    @Override
    void complete() {
        if (later != null) {
            later.skipTo(firstRow);
            later.next();
        }
    }

    @Override
    long epochDay() {
        return reader.file().day().toEpochDay();
    }

    @Override
    void close() {
        reader.close();
    }

    private static ColumnVector allNull(Column column, int capacity) {
        ColumnVector vector = FileReader.newBatch(List.of(column), capacity).cols[0];
        vector.noNulls = false;
        vector.isRepeating = true;
        vector.isNull[0] = true;
        return vector;
    }
}
