package dev.tracevault.vault.index;

import java.util.Arrays;
import java.util.function.LongConsumer;

/** A set of numbers that are not negative, which is filled first and then read in order. */
final class DistinctKeys implements LongConsumer {
    private static final int RECENT_BITS = 13;

    /** A cache that fits the processor's, and keeps most repeats from having to be sorted. It holds each key plus 1. */
    private long[] recent = new long[1];

    private long[] keys = new long[64];
    private int size;

    @Override
    public void accept(long key) {
        int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - RECENT_BITS)) & (recent.length - 1);
        if (recent[slot] != key + 1) {
            recent[slot] = key + 1;
            if (size == keys.length) {
                grow();
            }
            keys[size++] = key;
        }
    }

    long memoryBytes() {
        return (long) Long.BYTES * (keys.length + recent.length);
    }

    long[] sorted() {
        Arrays.sort(keys, 0, size);
        int distinct = 0;
        for (int index = 0; index < size; index++) {
            if (distinct == 0 || keys[index] != keys[distinct - 1]) {
                keys[distinct++] = keys[index];
            }
        }
        size = distinct;
        return Arrays.copyOf(keys, size);
    }

    private void grow() {
        keys = Arrays.copyOf(keys, 2 * size);
        if (recent.length == 1) {
            recent = new long[1 << RECENT_BITS];
        }
    }
}
