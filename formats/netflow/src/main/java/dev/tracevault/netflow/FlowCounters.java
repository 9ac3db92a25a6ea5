package dev.tracevault.netflow;

import java.nio.ByteBuffer;

/** A flow's four counters, before scaling. A counter that the flow lacks is 0. */
record FlowCounters(long packets, long bytes, long reversePackets, long reverseBytes) {
    static FlowCounters of(Flow flow) {
        return new FlowCounters(
                Math.max(0, flow.packets),
                Math.max(0, flow.bytes),
                Math.max(0, flow.reversePackets),
                Math.max(0, flow.reverseBytes));
    }

    static FlowCounters read(ByteBuffer in) {
        return new FlowCounters(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }

    void write(ByteBuffer out) {
        out.putLong(packets).putLong(bytes).putLong(reversePackets).putLong(reverseBytes);
    }

    FlowCounters plus(FlowCounters other) {
        return new FlowCounters(
                packets + other.packets,
                bytes + other.bytes,
                reversePackets + other.reversePackets,
                reverseBytes + other.reverseBytes);
    }

    /** Subtracts each counter, stopping at 0. */
    FlowCounters minus(FlowCounters other) {
        return new FlowCounters(
                Math.max(0, packets - other.packets),
                Math.max(0, bytes - other.bytes),
                Math.max(0, reversePackets - other.reversePackets),
                Math.max(0, reverseBytes - other.reverseBytes));
    }

    /** Whether none of its counters is below the other's. */
    boolean covers(FlowCounters other) {
        return packets >= other.packets
                && bytes >= other.bytes
                && reversePackets >= other.reversePackets
                && reverseBytes >= other.reverseBytes;
    }

    void subtractFrom(Flow flow) {
        flow.packets = less(flow.packets, packets);
        flow.bytes = less(flow.bytes, bytes);
        flow.reversePackets = less(flow.reversePackets, reversePackets);
        flow.reverseBytes = less(flow.reverseBytes, reverseBytes);
    }

    private static long less(long count, long counted) {
        return count < 0 ? count : Math.max(0, count - counted);
    }
}
