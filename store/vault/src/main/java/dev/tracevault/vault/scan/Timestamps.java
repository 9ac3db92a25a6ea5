package dev.tracevault.vault.scan;

import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;

/** Converts between microseconds and Hive's pair of milliseconds since 1970 and nanoseconds within the second. */
public final class Timestamps {
    private Timestamps() {}

    public static long micros(TimestampColumnVector vector, int row) {
        return Math.floorDiv(vector.time[row], 1_000) * 1_000_000 + vector.nanos[row] / 1_000;
    }

    public static void set(TimestampColumnVector vector, int row, long micros) {
        vector.time[row] = Math.floorDiv(micros, 1_000);
        vector.nanos[row] = Math.floorMod(micros, 1_000_000) * 1_000;
    }
}
