package dev.tracevault.capture.packet;

import java.util.Arrays;

/**
 * The reports of dropped packets in a batch's records. They are counted only when the batch is accepted, since a split
 * whose start was guessed wrongly is read again.
 */
public final class DropReports {
    /** What a report counts. */
    public enum Kind {
        /** Interfaces are numbered afresh from here. */
        NEW_SECTION,
        /** Lost since the interface's previous packet, for any reason. */
        SINCE_LAST_PACKET,
        /** Lost by the interface since the capture began. */
        INTERFACE_TOTAL,
        /** Lost by the operating system since the capture began. */
        SYSTEM_TOTAL
    }

    private Kind[] kinds = new Kind[4];
    private long[] offsets = new long[4];
    private int[] interfaces = new int[4];
    private long[] counts = new long[4];
    private int size;

    public void add(Kind kind, long offset, int interfaceId, long count) {
        if (size == kinds.length) {
            kinds = Arrays.copyOf(kinds, 2 * size);
            offsets = Arrays.copyOf(offsets, 2 * size);
            interfaces = Arrays.copyOf(interfaces, 2 * size);
            counts = Arrays.copyOf(counts, 2 * size);
        }
        kinds[size] = kind;
        offsets[size] = offset;
        interfaces[size] = interfaceId;
        counts[size++] = count;
    }

    public void countIn(DropCounts drops) {
        for (int index = 0; index < size; index++) {
            drops.add(kinds[index], offsets[index], interfaces[index], counts[index]);
        }
    }

    void clear() {
        size = 0;
    }
}
