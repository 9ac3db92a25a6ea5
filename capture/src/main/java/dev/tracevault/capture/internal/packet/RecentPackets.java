package dev.tracevault.capture.internal.packet;

import org.jspecify.annotations.Nullable;

/**
 * A ring of the latest packets that were no copies, which can be searched by identity or by direction. It grows only as
 * far as the traffic's rate demands: every packet passes through it, so it should stay in the processor's cache.
 */
final class RecentPackets {
    private static final int FIRST_CAPACITY = 64;
    private static final int MAX_CAPACITY = 1024;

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

    private final long keepMicros;
    private @Nullable Entry[] ring = new Entry[FIRST_CAPACITY];

    /** For each bucket, its newest entry's serial number. */
    private int[] buckets = new int[2 * FIRST_CAPACITY];

    /** It may wrap round, so serial numbers are only ever subtracted. */
    private int nextSerial = MAX_CAPACITY + 1;

    /** Within its greatest capacity, it keeps each packet for at least this long. */
    RecentPackets(long keepMicros) {
        this.keepMicros = keepMicros;
    }

    /** The newest entry with this identity. */
    @Nullable
    Entry find(long identity) {
        int newerAge = 0;
        for (int serial = buckets[bucket(identity)]; nextSerial - serial > newerAge; ) {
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
    Entry add(long identity, long micros) {
        Entry entry = ring[nextSerial & (ring.length - 1)];
        if (entry != null && ring.length < MAX_CAPACITY && Math.abs(micros - entry.micros) <= keepMicros) {
            grow();
            entry = null;
        }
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
        buckets = new int[2 * ring.length];
        for (int age = full.length; age > 0; age--) {
            Entry entry = full[(nextSerial - age) & (full.length - 1)];
            if (entry != null) {
                ring[entry.serial & (ring.length - 1)] = entry;
                link(entry);
            }
        }
    }

    private void link(Entry entry) {
        entry.previousInBucket = buckets[bucket(entry.identity)];
        buckets[bucket(entry.identity)] = entry.serial;
    }

    private int bucket(long identity) {
        return (int) (identity >>> 32) & (buckets.length - 1);
    }
}
