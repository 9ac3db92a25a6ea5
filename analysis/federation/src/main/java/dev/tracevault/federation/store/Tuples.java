package dev.tracevault.federation.store;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Micros;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Helpers for rows in the form that peers send: lists of Boolean, Long, Double, String, Instant, null, or lists of
 * those.
 */
public final class Tuples {
    private static final long VALUE_BYTES = 24;
    private static final long NULL_HASH = 0x5bd1e995;

    private Tuples() {}

    /** The hash decides which peer owns a key, so it must be the same on every peer and in every release. */
    public static long hash(@Nullable Object value) {
        long hash = 0;
        if (value instanceof List<?> values) {
            for (Object part : values) {
                hash = Hashes.mix(hash + 1) ^ hash(part);
            }
        } else if (value instanceof String text) {
            for (int index = 0; index < text.length(); index++) {
                hash = Hashes.mix(hash + 1) ^ text.charAt(index);
            }
        } else if (value instanceof Instant time) {
            hash = Micros.of(time);
        } else {
            hash = value instanceof Double real
                    ? Double.doubleToLongBits(real)
                    : value instanceof Long whole ? whole : value == null ? NULL_HASH : (Boolean) value ? 1 : 0;
        }
        return Hashes.mix(hash);
    }

    /** Estimates the memory that a value takes. */
    public static long bytes(@Nullable Object value) {
        // An instanceof test for an interface is slow, so test for the common classes first.
        if (value instanceof String text) {
            return VALUE_BYTES + text.length();
        }
        long bytes = VALUE_BYTES;
        if (!(value instanceof Number) && value instanceof List<?> values) {
            for (int index = 0; index < values.size(); index++) {
                bytes += bytes(values.get(index));
            }
        }
        return bytes;
    }

    public static List<@Nullable Object> of(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    public static List<@Nullable Object> pick(List<@Nullable Object> row, List<Integer> positions) {
        @Nullable Object[] values = new Object[positions.size()];
        Arrays.setAll(values, index -> row.get(positions.get(index)));
        return Arrays.asList(values);
    }

    public static List<@Nullable Object> concat(List<@Nullable Object> left, List<@Nullable Object> right) {
        List<@Nullable Object> row = new ArrayList<>(left.size() + right.size());
        row.addAll(left);
        row.addAll(right);
        return row;
    }

    /**
     * Returns a join key in which values that SQL treats as equal, such as 1 and 1.0, are identical. Returns null if
     * any value is NULL, because NULL equals nothing.
     */
    public static @Nullable List<@Nullable Object> joinKey(List<@Nullable Object> row, List<Integer> positions) {
        List<@Nullable Object> key = pick(row, positions);
        key.replaceAll(value -> value instanceof Double real && real == Math.rint(real) && Math.abs(real) < 0x1p63
                ? (Object) real.longValue()
                : value);
        return key.contains(null) ? null : key;
    }
}
