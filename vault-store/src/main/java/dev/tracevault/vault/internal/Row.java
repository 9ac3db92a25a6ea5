package dev.tracevault.vault.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.Micros;
import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.Table;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** One row of {@link Vault#forEachRow}. */
public final class Row {
    private final List<Column> columns;
    private final VectorizedRowBatch batch;
    private final int index;

    /** The columns are the first of the batch. */
    public Row(List<Column> columns, VectorizedRowBatch batch, int index) {
        this.columns = columns;
        this.batch = batch;
        this.index = index;
    }

    public boolean isNull(Column column) {
        ColumnVector vector = vector(column);
        return !vector.noNulls && vector.isNull[indexIn(vector)];
    }

    /** A number, a time in microseconds, or 1 for true. NULL gives 0. */
    public long getLong(Column column) {
        if (isNull(column)) {
            return 0;
        }
        ColumnVector vector = vector(column);
        return vector instanceof TimestampColumnVector times
                ? Timestamps.micros(times, indexIn(vector))
                : ((LongColumnVector) vector).vector[indexIn(vector)];
    }

    public @Nullable String getText(Column column) {
        return isNull(column) ? null : textOf((BytesColumnVector) vector(column));
    }

    private String textOf(BytesColumnVector texts) {
        int at = indexIn(texts);
        return new String(texts.vector[at], texts.start[at], texts.length[at], UTF_8);
    }

    /** Each column's Boolean, Long, Double, String or Instant, in a list of fixed size. */
    public List<@Nullable Object> values() {
        @Nullable Object[] values = new Object[columns.size()];
        for (int place = 0; place < values.length; place++) {
            ColumnVector vector = batch.cols[place];
            int at = indexIn(vector);
            if (vector.noNulls || !vector.isNull[at]) {
                values[place] = switch (columns.get(place).type()) {
                    case BOOLEAN -> ((LongColumnVector) vector).vector[at] != 0;
                    case INTEGER, BIGINT -> ((LongColumnVector) vector).vector[at];
                    case DOUBLE -> ((DoubleColumnVector) vector).vector[at];
                    case TEXT -> textOf((BytesColumnVector) vector);
                    case TIMESTAMP -> Micros.toInstant(Timestamps.micros((TimestampColumnVector) vector, at));
                };
            }
        }
        return Arrays.asList(values);
    }

    /** Needs all of a table's columns. The sensor is not copied, as it belongs to the file. */
    void copyTo(RowWriter out) {
        out.begin(getLong(columns.get(Table.TS.index())), getLong(columns.get(Table.SOURCE_ID.index())));
        for (Column column : columns.subList(Table.SOURCE_ID.index() + 1, columns.size())) {
            if (isNull(column)) {
                continue;
            }
            ColumnVector vector = vector(column);
            int at = indexIn(vector);
            if (vector instanceof BytesColumnVector texts) {
                out.setUtf8(column, texts.vector[at], texts.start[at], texts.length[at]);
            } else if (vector instanceof DoubleColumnVector numbers) {
                out.setDouble(column, numbers.vector[at]);
            } else {
                out.setLong(column, getLong(column));
            }
        }
        out.end();
    }

    private ColumnVector vector(Column column) {
        boolean isInPlace =
                column.index() < columns.size() && columns.get(column.index()).equals(column);
        int position = isInPlace ? column.index() : columns.indexOf(column);
        if (position < 0) {
            throw new IllegalArgumentException("the column " + column.name() + " was not requested");
        }
        return batch.cols[position];
    }

    private int indexIn(ColumnVector vector) {
        return vector.isRepeating ? 0 : index;
    }
}
