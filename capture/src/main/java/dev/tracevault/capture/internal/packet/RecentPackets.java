package dev.tracevault.capture.internal.packet;

import org.jspecify.annotations.Nullable;

/** A ring of the latest packets that were no copies, which can be searched by identity or by direction. */
final class RecentPackets {
    private static final int CAPACITY = 1024;
    private static final int SERIAL_MASK = 0xFFFF;

    /** One packet, and what has been seen of its copies. Entries are reused. */
    static final class Entry {
        long identity;
        int direction;
        int linkHash;
        int ttl;
        int ipId;
        long micros;
        /** When it or a copy was last seen. */
        long lastMicros;
        /** How long before it an identical packet was last seen. */
        long pauseMicros;
        /** The copies that came with the same link header and TTL. */
        int exactCopies;
        /** How many exact copies the packets before it had, once that has been looked up. */
        int usualCopies;
        /** Whether a copy came with another link header or TTL. */
        boolean seenElsewhere;

        private int serial;
        private int previousInBucket;
    }

    private final Entry[] ring = new Entry[CAPACITY];
    /**
     * For each bucket, the low half of its newest entry's serial number, and above it a bit for each entry in its chain.
     * The bits spare most searches a visit to the ring, which is too large to stay in the processor's cache.
     */
    private final int[] buckets = new int[2 * CAPACITY];
    /** It may wrap round, so serial numbers are only ever subtracted. */
    private int nextSerial = CAPACITY + 1;

    /** The newest entry with this identity. */
    @Nullable
    Entry find(long identity) {
        int bucket = buckets[bucket(identity)];
        if ((bucket & bit(identity)) == 0) {
            return null;
        }
        int newerAge = 0;
        for (int serial = newestIn(bucket); nextSerial - serial > newerAge; ) {
            Entry entry = at(serial);
            if (entry == null || entry.identity == identity) {
                return entry;
            }
            newerAge = nextSerial - serial;
            serial = entry.previousInBucket;
        }
        return null;
    }

    /** Takes over the oldest entry, whose other fields are for the caller to overwrite. */
    Entry add(long identity) {
        int slot = nextSerial & (CAPACITY - 1);
        if (ring[slot] == null) {
            ring[slot] = new Entry();
        }
        Entry entry = ring[slot];
        entry.identity = identity;
        int bucket = buckets[bucket(identity)];
        entry.previousInBucket = newestIn(bucket);
        int bits = nextSerial - entry.previousInBucket > CAPACITY ? 0 : bucket & ~SERIAL_MASK;
        entry.serial = nextSerial++;
        buckets[bucket(identity)] = bits | bit(identity) | (entry.serial & SERIAL_MASK);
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
        return nextSerial - serial > CAPACITY ? null : ring[serial & (CAPACITY - 1)];
    }

    private int newestIn(int bucket) {
        return nextSerial - ((nextSerial - bucket) & SERIAL_MASK);
    }

    private static int bit(long identity) {
        return (SERIAL_MASK + 1) << (int) (identity >>> 48 & 15);
    }

    private int bucket(long identity) {
        return (int) (identity >>> 32) & (buckets.length - 1);
    }
}
