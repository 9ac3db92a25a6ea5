package dev.tracevault.vault.index;

import dev.tracevault.vault.scan.PackedText;
import java.util.Arrays;

/** The keys of some values, which are gathered first and then read in order. */
final class DistinctKeys {
    private static final int RECENT_BITS = 14;
    private static final int MANY_KEYS = 1 << 19;

    /** Recent {@link PackedText}s. It keeps most repeats of an address from being parsed and sorted. */
    private long[] recent = new long[1];

    private long[] keys = new long[64];
    private int size;

    void addValue(byte[] text, int start, int length) {
        long packed = PackedText.pack(text, start, length);
        int slot = (int) ((packed * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - RECENT_BITS)) & (recent.length - 1);
        if (packed == PackedText.NONE || recent[slot] != packed) {
            recent[slot] = packed;
            IndexKeys.ofStored(text, start, length, this::add);
        }
    }

    void add(long key) {
        if (size == keys.length) {
            makeRoom();
        }
        keys[size++] = key;
    }

    long memoryBytes() {
        return (long) Long.BYTES * (keys.length + recent.length);
    }

    long[] sorted() {
        removeRepeats();
        return Arrays.copyOf(keys, size);
    }

    private void removeRepeats() {
        Arrays.sort(keys, 0, size);
        int distinct = 0;
        for (int index = 0; index < size; index++) {
            if (distinct == 0 || keys[index] != keys[distinct - 1]) {
                keys[distinct++] = keys[index];
            }
        }
        size = distinct;
    }

    private void makeRoom() {
        if (size >= MANY_KEYS) {
            removeRepeats();
        }
        keys = Arrays.copyOf(keys, Math.max(keys.length, 2 * size));
        if (recent.length == 1) {
            recent = new long[1 << RECENT_BITS];
        }
    }
}
