package dev.tracevault.vault.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.FileReader;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** The batch of stored rows that a scan read last. Its vectors are refilled, never replaced. */
final class StoredBatch {
    private final FileReader reader;
    private final VectorizedRowBatch batch;
    private final @Nullable ColumnVector[] byIndex;
    private int firstRow;
    private int size;

    /** Starts reading these columns from the row groups that may pass the filter. */
    StoredBatch(FileReader reader, List<Column> columns, Filter wanted, int capacity) {
        this.reader = reader;
        // Skip the columns that are entirely NULL, as ORC takes nearly as long to read NULLs as values.
        List<Column> read = columns.stream()
                .filter(column -> !reader.hasSeveralRowGroups() || reader.mayHaveValues(column))
                .toList();
        this.batch =
                reader.start(read, reader.hasSeveralRowGroups() ? RowGroups.searchFor(wanted, read) : null, capacity);
        this.byIndex =
                new ColumnVector[columns.stream().mapToInt(Column::index).max().orElse(0) + 1];
        for (Column column : columns) {
            byIndex[column.index()] =
                    read.contains(column) ? batch.cols[read.indexOf(column)] : allNull(column, capacity);
        }
        if (columns.contains(Flows.DIRECTION)
                && !reader.has(Flows.DIRECTION)
                && Flows.EXPORTED_COUNTERS.stream().anyMatch(reader::mayHaveValues)) {
            BytesColumnVector unknown = new BytesColumnVector(1);
            unknown.initBuffer();
            unknown.fill(Flows.UNKNOWN_DIRECTION.getBytes(UTF_8));
            byIndex[Flows.DIRECTION.index()] = unknown;
        }
    }

    boolean next() {
        firstRow = reader.nextRowNumber();
        size = reader.next(batch) ? batch.size : 0;
        return size > 0;
    }

    long epochDay() {
        return reader.file().day().toEpochDay();
    }

    int size() {
        return size;
    }

    /** The number within its stripe of the batch's first row. */
    int firstRow() {
        return firstRow;
    }

    ColumnVector vector(Column column) {
        return requireNonNull(vectorIfRead(column));
    }

    @Nullable
    ColumnVector vectorIfRead(Column column) {
        return column.index() < byIndex.length ? byIndex[column.index()] : null;
    }

    /** Returns {@code ifNull} if the value is NULL or the column was not read. */
    long longAt(Column column, int row, long ifNull) {
        ColumnVector vector = vectorIfRead(column);
        return vector == null ? ifNull : Vectors.longAt(vector, row, ifNull);
    }

    boolean has(Column column, int row) {
        ColumnVector vector = vectorIfRead(column);
        return vector != null && !Vectors.isNull(vector, row);
    }

    private static ColumnVector allNull(Column column, int capacity) {
        ColumnVector vector = FileReader.newBatch(List.of(column), capacity).cols[0];
        vector.noNulls = false;
        vector.isRepeating = true;
        vector.isNull[0] = true;
        return vector;
    }
}
