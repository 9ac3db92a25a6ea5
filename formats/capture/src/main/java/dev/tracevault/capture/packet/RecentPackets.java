package dev.tracevault.capture.packet;

import org.jspecify.annotations.Nullable;

/**
 * A ring of the latest packets that were not copies, which can be searched by identity or by direction. It grows only
 * as far as the traffic's rate demands: every packet passes through it, so it should stay in the processor's cache.
 */
final class RecentPackets {
    private static final int FIRST_CAPACITY = 64;
    private static final int MAX_CAPACITY = 1024;

    /** The ring checks whether it must grow once for this many entries, before it overwrites the first of them. */
    private static final int BLOCK = 8;

    /** One packet, and what has been seen of its copies. Entries are reused. */
    static final class Entry {
        long identity;
        int direction;
        int linkHash;
        int ttl;
        int ipId;
        long micros;
        /** When the packet or a copy of it was last seen. */
        long lastMicros;
        /** The time between the last identical packet and this one. */
        long pauseMicros;
        /** The copies that came with the same link header and TTL. */
        int exactCopies;
        /** How many exact copies the packets before it had, once that has been looked up. */
        int usualCopies;
        /** Whether a copy came with another link header or TTL. */
        boolean seenOnOtherLink;

        private int serial;
        private int previousInBucket;
    }

    private final long keepMicros;
    private @Nullable Entry[] ring = new Entry[FIRST_CAPACITY];

    /**
     * The lower half of each bucket is its newest entry's serial number. The upper half has a bit set for each entry in
     * its chain, like a Bloom filter, so most searches need not visit the ring.
     */
    private long[] buckets = new long[2 * FIRST_CAPACITY];

    /** Serial numbers may overflow, so they are compared only by subtraction. */
    private int nextSerial = 2 * MAX_CAPACITY;

    /** The ring grows, up to its maximum capacity, so as to keep each packet for at least {@code keepMicros}. */
    RecentPackets(long keepMicros) {
        this.keepMicros = keepMicros;
    }

    /** The newest entry with this identity. */
    @Nullable
    Entry find(long identity) {
        long bucket = bucketOf(identity);
        if ((bucket & bit(identity)) == 0) {
            return null;
        }
        int newerAge = 0;
        for (int serial = (int) bucket; nextSerial - serial > newerAge; ) {
            Entry entry = at(serial);
            if (entry == null || entry.identity == identity) {
                return entry;
            }
            newerAge = nextSerial - serial;
            serial = entry.previousInBucket;
        }
        return null;
    }

    /** Reuses the oldest entry. The caller must overwrite its other fields. */
    Entry add(long identity, long micros) {
        if (nextSerial % BLOCK == 0 && ring.length < MAX_CAPACITY) {
            Entry newestOfBlock = ring[(nextSerial + BLOCK - 1) & (ring.length - 1)];
            if (newestOfBlock != null && Math.abs(micros - newestOfBlock.micros) <= keepMicros) {
                grow();
            }
        }
        Entry entry = ring[nextSerial & (ring.length - 1)];
        if (entry == null) {
            entry = new Entry();
            ring[nextSerial & (ring.length - 1)] = entry;
        }
        entry.identity = identity;
        entry.micros = micros;
        entry.serial = nextSerial++;
        link(entry);
        return entry;
    }

    /** The newest entry of a direction that is older than {@code later}, or the newest of all if that is null. */
    @Nullable
    Entry before(@Nullable Entry later, int direction) {
        for (int serial = (later == null ? nextSerial : later.serial) - 1; ; serial--) {
            Entry entry = at(serial);
            if (entry == null || entry.direction == direction) {
                return entry;
            }
        }
    }

    private @Nullable Entry at(int serial) {
        return nextSerial - serial > ring.length ? null : ring[serial & (ring.length - 1)];
    }

    private void grow() {
        @Nullable Entry[] full = ring;
        ring = new Entry[2 * full.length];
        buckets = new long[2 * ring.length];
        for (int age = full.length; age > 0; age--) {
            Entry entry = full[(nextSerial - age) & (full.length - 1)];
            if (entry != null) {
                ring[entry.serial & (ring.length - 1)] = entry;
                link(entry);
            }
        }
    }

    private void link(Entry entry) {
        long bucket = bucketOf(entry.identity);
        entry.previousInBucket = (int) bucket;
        long bits = entry.serial - (int) bucket > ring.length ? 0 : bucket & -(1L << Integer.SIZE);
        buckets[bucket(entry.identity)] = bits | bit(entry.identity) | Integer.toUnsignedLong(entry.serial);
    }

    long bucketOf(long identity) {
        return buckets[bucket(identity)];
    }

    private static long bit(long identity) {
        return 1L << (Integer.SIZE + ((identity >>> 48) & 31));
    }

    private int bucket(long identity) {
        return (int) (identity >>> 32) & (buckets.length - 1);
    }
}
