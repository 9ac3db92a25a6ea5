package dev.tracevault.ingest.known;

/** Notices a hash that comes from more than one origin. It is a hash table of primitives, with open addressing. */
final class SharedHashes {
    private long[] hashes = new long[1024];
    private long[] origins = new long[1024];
    private int size;
    private boolean hasShared;

    void add(long hash, long origin) {
        int slot = slotOf(hash);
        if (hashes[slot] == 0) {
            hashes[slot] = hash | 1;
            origins[slot] = origin;
            if (++size > hashes.length / 2) {
                grow();
            }
        } else if (origins[slot] != origin) {
            hasShared = true;
        }
    }

    boolean hasShared() {
        return hasShared;
    }

    /** A stored hash has its lowest bit set, so 0 marks a free slot. */
    private int slotOf(long hash) {
        int slot = (int) (hash >>> Integer.SIZE) & (hashes.length - 1);
        while (hashes[slot] != 0 && hashes[slot] != (hash | 1)) {
            slot = (slot + 1) & (hashes.length - 1);
        }
        return slot;
    }

    private void grow() {
        long[] oldHashes = hashes;
        long[] oldOrigins = origins;
        hashes = new long[2 * oldHashes.length];
        origins = new long[hashes.length];
        for (int old = 0; old < oldHashes.length; old++) {
            if (oldHashes[old] != 0) {
                int slot = slotOf(oldHashes[old]);
                hashes[slot] = oldHashes[old];
                origins[slot] = oldOrigins[old];
            }
        }
    }
}
