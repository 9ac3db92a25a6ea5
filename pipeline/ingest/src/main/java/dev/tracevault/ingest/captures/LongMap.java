package dev.tracevault.ingest.captures;

import dev.tracevault.model.Hashes;

/** A map between numbers that takes about 32 bytes for each entry. Values are never negative. */
final class LongMap {
    static final long ABSENT = -1;

    /** Pairs of a key and its value plus one, so that 0 marks a free pair. */
    private long[] pairs = new long[32];

    private int size;

    long get(long key) {
        return pairs[indexOf(key) + 1] - 1;
    }

    void put(long key, long value) {
        int index = indexOf(key);
        size += pairs[index + 1] == 0 ? 1 : 0;
        pairs[index] = key;
        pairs[index + 1] = value + 1;
        if (size > pairs.length / 8 * 3) {
            grow();
        }
    }

    private int indexOf(long key) {
        int index = ((int) Hashes.mix(key) << 1) & (pairs.length - 1);
        while (pairs[index + 1] != 0 && pairs[index] != key) {
            index = (index + 2) & (pairs.length - 1);
        }
        return index;
    }

    private void grow() {
        long[] old = pairs;
        pairs = new long[2 * old.length];
        size = 0;
        for (int index = 0; index < old.length; index += 2) {
            if (old[index + 1] != 0) {
                put(old[index], old[index + 1] - 1);
            }
        }
    }
}
