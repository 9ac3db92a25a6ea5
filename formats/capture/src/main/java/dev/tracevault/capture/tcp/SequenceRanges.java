package dev.tracevault.capture.tcp;

import java.util.Arrays;

/** The sequence numbers that one direction has been seen to use, as sorted ranges with holes between them. */
final class SequenceRanges {
    /** With this many ranges, the oldest hole is counted as filled. */
    private static final int MAX_RANGES = 1024;

    private static final int INITIAL_BOUNDS = 2;

    /** Start and end of each range in turn. */
    private long[] bounds = new long[INITIAL_BOUNDS];

    private int length;

    /** Adds a range, and returns whether any of it was there already. */
    boolean add(long start, long end) {
        int after = length;
        while (after > 0 && bounds[after - 2] > end) {
            after -= 2;
        }
        int first = after;
        boolean overlaps = false;
        for (; first > 0 && bounds[first - 1] >= start; first -= 2) {
            overlaps |= bounds[first - 2] < end && start < bounds[first - 1];
        }
        long mergedStart = first < after ? Math.min(start, bounds[first]) : start;
        long mergedEnd = first < after ? Math.max(end, bounds[after - 1]) : end;
        if (after != first + 2) {
            moveTail(after, first + 2);
        }
        bounds[first] = mergedStart;
        bounds[first + 1] = mergedEnd;
        if (length == 2 * MAX_RANGES) {
            moveTail(3, 1);
        }
        return overlaps;
    }

    /** Counts every hole as filled, to free memory. */
    void forgetHoles() {
        if (bounds.length > INITIAL_BOUNDS) {
            bounds = new long[] {bounds[0], bounds[Math.max(length - 1, 0)]};
            length = Math.min(length, INITIAL_BOUNDS);
        }
    }

    void clear() {
        length = 0;
        forgetHoles();
    }

    int heldBytes() {
        return (bounds.length - INITIAL_BOUNDS) * Long.BYTES;
    }

    private void moveTail(int from, int to) {
        if (length + to - from > bounds.length) {
            bounds = Arrays.copyOf(bounds, bounds.length * 2);
        }
        System.arraycopy(bounds, from, bounds, to, length - from);
        length += to - from;
    }
}
