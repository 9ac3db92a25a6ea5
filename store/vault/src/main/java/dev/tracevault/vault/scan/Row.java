package dev.tracevault.vault.scan;

import dev.tracevault.model.Column;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.jspecify.annotations.Nullable;

/** One row of a scan. */
public final class Row {
    /** A test of UTF-8 text that lies in a part of an array. */
    public interface TextTest {
        boolean test(byte[] text, int from, int to);
    }

    private final List<Column> columns;
    private final ColumnVector[] vectors;
    private final int index;

    public Row(List<Column> columns, ColumnVector[] vectors, int index) {
        this.columns = columns;
        this.vectors = vectors;
        this.index = index;
    }

    public boolean isNull(Column column) {
        return Vectors.isNull(vector(column), index);
    }

    /** A number, a time in microseconds, or 1 for true. NULL gives 0. */
    public long getLong(Column column) {
        return Vectors.longAt(vector(column), index, 0);
    }

    public @Nullable String getText(Column column) {
        return Vectors.textAt(vector(column), index);
    }

    /** Tests the text of the scan's column at this place, without copying it. NULL does not pass. */
    public boolean textPasses(int place, TextTest test) {
        BytesColumnVector texts = (BytesColumnVector) vectors[place];
        int at = Vectors.place(texts, index);
        return !Vectors.isNull(texts, index)
                && test.test(texts.vector[at], texts.start[at], texts.start[at] + texts.length[at]);
    }

    /** Each column's value as a Boolean, Long, Double, String or Instant, or null. The list has a fixed size. */
    public List<@Nullable Object> values() {
        @Nullable Object[] values = new Object[columns.size()];
        for (int place = 0; place < values.length; place++) {
            ColumnVector vector = vectors[place];
            if (!Vectors.isNull(vector, index)) {
                values[place] = switch (columns.get(place).type()) {
                    case BOOLEAN -> Vectors.longAt(vector, index, 0) != 0;
                    case INTEGER, BIGINT -> Vectors.longAt(vector, index, 0);
                    case DOUBLE -> ((DoubleColumnVector) vector).vector[Vectors.place(vector, index)];
                    case TEXT -> Vectors.textAt(vector, index);
                    case TIMESTAMP -> Micros.toInstant(Vectors.longAt(vector, index, 0));
                };
            }
        }
        return Arrays.asList(values);
    }

    /**
     * Writes a copy of the row, which must have all of its table's columns. The sensor is not copied, as the writer
     * sets it for the whole file.
     */
    public void copyTo(RowWriter out) {
        out.begin(getLong(columns.get(Table.TS.index())), getLong(columns.get(Table.SOURCE_ID.index())));
        for (Column column : columns.subList(Table.SOURCE_ID.index() + 1, columns.size())) {
            if (isNull(column)) {
                continue;
            }
            ColumnVector vector = vector(column);
            int at = Vectors.place(vector, index);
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
        return vectors[position];
    }
}
