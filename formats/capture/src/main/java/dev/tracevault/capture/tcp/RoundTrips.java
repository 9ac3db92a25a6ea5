package dev.tracevault.capture.tcp;

/** Times one direction's data from the capture point to its acknowledgement. */
public final class RoundTrips {
    /** With more segments than this in flight, only some are timed. */
    private static final int MAX_TIMED = 64;

    private static final long[] NOTHING = {};

    /** A ring of pairs: where a segment ends, and when it passed. */
    private long[] ring = NOTHING;

    private int head;
    private int length;
    private long samples;
    private long totalMicros;
    private long minMicros = Long.MAX_VALUE;
    private long maxMicros;

    void sent(long end, long micros) {
        if (length == ring.length) {
            if (length == 2 * MAX_TIMED) {
                return;
            }
            grow();
        }
        int at = (head + length) & (ring.length - 1);
        ring[at] = end;
        ring[at + 1] = micros;
        length += 2;
    }

    /** An acknowledgement gives one sample, if it acknowledges exactly up to the end of a timed segment. */
    void acknowledged(long position, long micros) {
        while (length > 0 && ring[head] <= position) {
            long elapsed = micros - ring[head + 1];
            if (ring[head] == position && elapsed >= 0) {
                samples++;
                totalMicros += elapsed;
                minMicros = Math.min(minMicros, elapsed);
                maxMicros = Math.max(maxMicros, elapsed);
            }
            head = (head + 2) & (ring.length - 1);
            length -= 2;
        }
    }

    /**
     * Stops timing the segments in flight. After a loss, an acknowledgement may answer either copy, or may have waited
     * for the hole to fill (Karn's rule).
     */
    void discardInFlight() {
        length = 0;
    }

    void release() {
        ring = NOTHING;
        head = 0;
        length = 0;
    }

    void reset() {
        release();
        samples = 0;
        totalMicros = 0;
        minMicros = Long.MAX_VALUE;
        maxMicros = 0;
    }

    int heldBytes() {
        return ring.length * Long.BYTES;
    }

    public long samples() {
        return samples;
    }

    public long totalMicros() {
        return totalMicros;
    }

    /** Returns {@code Long.MAX_VALUE} if there are no samples. */
    public long minMicros() {
        return minMicros;
    }

    public long maxMicros() {
        return maxMicros;
    }

    private void grow() {
        long[] larger = new long[Math.max(8, 2 * ring.length)];
        for (int index = 0; index < length; index++) {
            larger[index] = ring[(head + index) & (ring.length - 1)];
        }
        ring = larger;
        head = 0;
    }
}
