package dev.tracevault.vault.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.jspecify.annotations.Nullable;

/** Reads single values from Hive's vectors, any of which may hold one value for all of its rows. */
public final class Vectors {
    private Vectors() {}

    public static int place(ColumnVector vector, int row) {
        return vector.isRepeating ? 0 : row;
    }

    public static boolean isNull(ColumnVector vector, int row) {
        return !vector.noNulls && vector.isNull[place(vector, row)];
    }

    /** A number, a time in microseconds, or 1 for true. */
    public static long longAt(ColumnVector vector, int row, long ifNull) {
        if (isNull(vector, row)) {
            return ifNull;
        }
        return vector instanceof LongColumnVector longs
                ? longs.vector[place(vector, row)]
                : Timestamps.micros((TimestampColumnVector) vector, place(vector, row));
    }

    public static @Nullable String textAt(ColumnVector vector, int row) {
        BytesColumnVector texts = (BytesColumnVector) vector;
        int at = place(vector, row);
        return isNull(vector, row) ? null : new String(texts.vector[at], texts.start[at], texts.length[at], UTF_8);
    }
}
