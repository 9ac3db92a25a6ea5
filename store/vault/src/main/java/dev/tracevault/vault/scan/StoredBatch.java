package dev.tracevault.vault.scan;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.Column;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.jspecify.annotations.Nullable;

/** The batch of stored rows that a scan took last. */
abstract class StoredBatch {
    /** Each column's vector, at the column's index; null for one that is not read. */
    final @Nullable ColumnVector[] byIndex;

    /** The number within its stripe of the batch's first row. */
    int firstRow;

    int size;

    StoredBatch(List<Column> columns) {
        this.byIndex =
                new ColumnVector[columns.stream().mapToInt(Column::index).max().orElse(0) + 1];
    }

    /** Moves to the next batch; false if there is none. */
    abstract boolean next();

    /** Reads the columns that {@link #next} has left unread, if any. Call it at most once for each batch. */
    void complete() {}

    abstract long epochDay();

    abstract void close();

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
}
