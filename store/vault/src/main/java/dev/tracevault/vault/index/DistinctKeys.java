package dev.tracevault.vault.index;

import dev.tracevault.vault.scan.PackedText;
import java.util.Arrays;

/** The keys of some values and the {@link Slices} that hold each, which are gathered first and then read in order. */
final class DistinctKeys {
    private static final int RECENT_BITS = 14;
    private static final int MANY_KEYS = 1 << 19;
    private static final long CODE_MASK = (1 << Slices.CODE_BITS) - 1;

    /** The current slices' {@link PackedText}s. It keeps most repeats of an address from being parsed and sorted. */
    private long[] recent = new long[1];

    /** Each is a key, followed by the code of its slices. */
    private long[] entries = new long[64];

    private int size;
    private int code;

    /** Sets the slices of the keys that are added next. */
    void moveTo(int slices) {
        code = Slices.encode(slices);
    }

    /** Call it before values are added from other slices. */
    void forgetRecent() {
        Arrays.fill(recent, PackedText.NONE);
    }

    void addValue(byte[] text, int start, int length) {
        long packed = PackedText.pack(text, start, length);
        int slot = (int) ((packed * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - RECENT_BITS)) & (recent.length - 1);
        if (packed == PackedText.NONE || recent[slot] != packed) {
            recent[slot] = packed;
            IndexKeys.ofStored(text, start, length, this::add);
        }
    }

    void add(long key) {
        if (size == entries.length) {
            makeRoom();
        }
        entries[size++] = key << Slices.CODE_BITS | code;
    }

    long memoryBytes() {
        return (long) Long.BYTES * (entries.length + recent.length);
    }

    /** Sorts the keys, leaves one of each, and returns how many there are. */
    int sort() {
        Arrays.sort(entries, 0, size);
        int distinct = 0;
        for (int index = 0; index < size; index++) {
            if (distinct == 0 || keyAt(index) != keyAt(distinct - 1)) {
                entries[distinct++] = entries[index];
            } else if (entries[index] != entries[distinct - 1]) {
                int both = Slices.decode(codeAt(index)) | Slices.decode(codeAt(distinct - 1));
                entries[distinct - 1] = (entries[index] & ~CODE_MASK) | Slices.encode(both);
            }
        }
        size = distinct;
        return size;
    }

    long keyAt(int index) {
        return entries[index] >>> Slices.CODE_BITS;
    }

    long codeAt(int index) {
        return entries[index] & CODE_MASK;
    }

    private void makeRoom() {
        if (size >= MANY_KEYS) {
            sort();
        }
        entries = Arrays.copyOf(entries, Math.max(entries.length, 2 * size));
        if (recent.length == 1) {
            recent = new long[1 << RECENT_BITS];
        }
    }
}
