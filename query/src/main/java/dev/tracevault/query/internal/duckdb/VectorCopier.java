package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.internal.ColumnType;
import dev.tracevault.query.internal.RowsInRange;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.duckdb.DuckDBColumnType;

/** Copies selected rows of ORC's vectors into DuckDB's. It reuses its buffers, so it serves one thread. */
final class VectorCopier {
    private final int[] selected;
    private final int[] firstRowOnly;
    private final long[] validity;
    private long[] lengths = {};
    private byte[] utf8 = new byte[1];

    /** The caller changes {@code selected} between batches. */
    VectorCopier(int[] selected) {
        this.selected = selected;
        this.firstRowOnly = new int[selected.length];
        this.validity = new long[selected.length / Long.SIZE];
    }

    /** Times travel as microseconds, because the driver takes a TIMESTAMP only as an object. */
    static DuckDBColumnType duckDbType(ColumnType type) {
        return switch (type) {
            case BOOLEAN -> DuckDBColumnType.BOOLEAN;
            case INTEGER -> DuckDBColumnType.INTEGER;
            case BIGINT, TIMESTAMP -> DuckDBColumnType.BIGINT;
            case DOUBLE -> DuckDBColumnType.DOUBLE;
            case TEXT -> DuckDBColumnType.VARCHAR;
        };
    }

    void copy(ColumnType type, ColumnVector source, int rows, RawVector target) {
        int[] from = source.isRepeating ? firstRowOnly : selected;
        target.setValidity(validityOf(source, from, rows));
        switch (type) {
            case BOOLEAN -> copyBooleans(((LongColumnVector) source).vector, from, rows, target.data());
            case INTEGER -> copyIntegers(((LongColumnVector) source).vector, from, rows, target.data());
            case BIGINT -> copyLongs(((LongColumnVector) source).vector, from, rows, target.data());
            case DOUBLE -> copyDoubles(((DoubleColumnVector) source).vector, from, rows, target.data());
            case TIMESTAMP -> copyTimes((TimestampColumnVector) source, from, rows, target.data());
            case TEXT -> copyText((BytesColumnVector) source, from, rows, target);
        }
    }

    void fill(LocalDate day, int rows, RawVector target) {
        Arrays.fill(validity, -1L);
        target.setValidity(validity);
        ByteBuffer data = target.data();
        int epochDay = (int) day.toEpochDay();
        for (int row = 0; row < rows; row++) {
            data.putInt(row * Integer.BYTES, epochDay);
        }
    }

    private long[] validityOf(ColumnVector source, int[] from, int rows) {
        Arrays.fill(validity, -1L);
        for (int row = 0; !source.noNulls && row < rows; row++) {
            if (source.isNull[from[row]]) {
                validity[row / Long.SIZE] &= ~(1L << row);
            }
        }
        return validity;
    }

    private static void copyBooleans(long[] values, int[] from, int rows, ByteBuffer data) {
        for (int row = 0; row < rows; row++) {
            data.put(row, (byte) (values[from[row]] == 0 ? 0 : 1));
        }
    }

    private static void copyIntegers(long[] values, int[] from, int rows, ByteBuffer data) {
        for (int row = 0; row < rows; row++) {
            data.putInt(row * Integer.BYTES, (int) values[from[row]]);
        }
    }

    private static void copyLongs(long[] values, int[] from, int rows, ByteBuffer data) {
        // Selected rows ascend, so this tells that none was left out.
        if (from[rows - 1] == rows - 1) {
            data.asLongBuffer().put(values, 0, rows);
            return;
        }
        for (int row = 0; row < rows; row++) {
            data.putLong(row * Long.BYTES, values[from[row]]);
        }
    }

    private static void copyDoubles(double[] values, int[] from, int rows, ByteBuffer data) {
        for (int row = 0; row < rows; row++) {
            data.putDouble(row * Double.BYTES, values[from[row]]);
        }
    }

    private static void copyTimes(TimestampColumnVector times, int[] from, int rows, ByteBuffer data) {
        for (int row = 0; row < rows; row++) {
            data.putLong(row * Long.BYTES, RowsInRange.micros(times, from[row]));
        }
    }

    private void copyText(BytesColumnVector text, int[] from, int rows, RawVector target) {
        if (lengths.length != rows) {
            lengths = new long[rows];
        }
        int total = 0;
        for (int row = 0; row < rows; row++) {
            int index = from[row];
            if (!text.noNulls && text.isNull[index]) {
                lengths[row] = RawVector.NO_TEXT;
                continue;
            }
            int length = text.length[index];
            if (total + length > utf8.length) {
                utf8 = Arrays.copyOf(utf8, Math.max(total + length, 2 * utf8.length));
            }
            System.arraycopy(text.vector[index], text.start[index], utf8, total, length);
            lengths[row] = length;
            total += length;
        }
        target.setText(utf8, total, lengths);
    }
}
