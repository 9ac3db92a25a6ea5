package dev.tracevault.federation.routing;

import java.util.Comparator;
import java.util.stream.Stream;

/** Keys from {@code first} to {@code last}, both included. */
public record KeyRange(long first, long last) {
    public static final int KEY_BITS = 60;
    public static final long KEYS = 1L << KEY_BITS;

    public KeyRange {
        if (first < 0 || last < first || last >= KEYS) {
            throw new IllegalArgumentException("not a range of keys");
        }
    }

    public long size() {
        return last - first + 1;
    }

    /** Whether the ranges cover every key exactly once. */
    public static boolean tile(Stream<KeyRange> ranges) {
        long next = 0;
        for (KeyRange range :
                ranges.sorted(Comparator.comparingLong(KeyRange::first)).toList()) {
            if (range.first != next) {
                return false;
            }
            next = range.last + 1;
        }
        return next == KEYS;
    }
}
