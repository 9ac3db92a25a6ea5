package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Flows;
import org.jspecify.annotations.Nullable;

/** One flow record, whatever protocol brought it. Flows are reused. A negative number stands for an unknown one. */
public final class Flow {
    public static final int UNKNOWN = -1;

    private static final int TCP_FLAG_BITS = 0xFFF;

    final FlowAddress src = new FlowAddress();
    final FlowAddress dst = new FlowAddress();
    final FlowAddress exporter = new FlowAddress();
    final FlowAddress nextHop = new FlowAddress();

    /** It is made for the first record that has one, so that flows without NAT do not pay for it. */
    private @Nullable PostNat postNat;

    long sourceId;
    long startMicros;
    long endMicros;
    long claimedStartMicros;

    int protocol;
    int srcPort;
    int dstPort;
    int tcpFlags;
    /** The type in the upper byte, the code in the lower. */
    int icmpTypeAndCode;

    long exportedPackets;
    long exportedBytes;

    // What the record adds to totals, before scaling.
    long packets;
    long bytes;
    long reversePackets;
    long reverseBytes;

    /** The rate is not always a whole number: a sampler may take 3 packets in 10. */
    double samplingRate;

    long inInterface;
    long outInterface;
    long srcAs;
    long dstAs;

    @Nullable
    FirewallEvent event;

    @Nullable
    Direction direction;

    Flow() {}

    /** An IPv4 address is the lower 32 bits of its {@code low}. */
    public void setAddresses(boolean ipv6, long srcHigh, long srcLow, long dstHigh, long dstLow) {
        src.set(ipv6, srcHigh, srcLow);
        dst.set(ipv6, dstHigh, dstLow);
    }

    /** For ICMP, the receiver's port is the type times 256 plus the code, as in NetFlow v5. */
    public void setTransport(int ipProtocol, int senderPort, int receiverPort, int flags) {
        protocol = ipProtocol;
        srcPort = senderPort;
        dstPort = receiverPort;
        icmpTypeAndCode = receiverPort;
        tcpFlags = flags;
    }

    void reset(long newSourceId) {
        sourceId = newSourceId;
        claimedStartMicros = UNKNOWN;
        src.clear();
        dst.clear();
        exporter.clear();
        nextHop.clear();
        if (postNat != null) {
            postNat.clear();
        }
        setTransport(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN);
        setCounters(UNKNOWN, UNKNOWN);
        reversePackets = UNKNOWN;
        reverseBytes = UNKNOWN;
        samplingRate = UNKNOWN;
        inInterface = UNKNOWN;
        outInterface = UNKNOWN;
        srcAs = UNKNOWN;
        dstAs = UNKNOWN;
        event = null;
        direction = null;
    }

    PostNat postNat() {
        if (postNat == null) {
            postNat = new PostNat();
        }
        return postNat;
    }

    void setCounters(long packetCount, long byteCount) {
        exportedPackets = packetCount;
        exportedBytes = byteCount;
        packets = packetCount;
        bytes = byteCount;
    }

    /** Sets the start and end from times in either order, since some exporters swap them. */
    void setTimes(long oneMicros, long otherMicros) {
        startMicros = Math.min(oneMicros, otherMicros);
        endMicros = Math.max(oneMicros, otherMicros);
    }

    /**
     * Moves the start up to an earlier report's end, for a row that holds only the traffic since then. A query on a
     * time range assumes that a row's traffic is spread evenly from its start to its end.
     */
    void startNoEarlierThan(long micros) {
        startMicros = Math.min(Math.max(startMicros, micros), endMicros);
    }

    /**
     * Corrects the times by the offset of the clock in the export's header. Some exporters date flows by another clock,
     * so the times are left alone if correcting would put the end further after the arrival than it now is from it.
     */
    void correctTimes(long offsetMicros, long receivedMicros) {
        long leadMicros = endMicros - offsetMicros - receivedMicros;
        if (offsetMicros != 0 && leadMicros <= Math.abs(endMicros - receivedMicros)) {
            claimedStartMicros = Math.max(0, Math.min(startMicros, RowWriter.MAX_MICROS));
            startMicros -= offsetMicros;
            endMicros -= offsetMicros;
        }
    }

    long fiveTupleHash() {
        return Hashes.mix(Hashes.mix(src.hash() + srcPort) + dst.hash() + ((long) protocol << 16) + dstPort);
    }

    void write(RowWriter row) {
        row.begin(startMicros, sourceId);
        row.setLong(Flows.END_TS, endMicros);
        row.setIfKnown(Flows.CLAIMED_TS, claimedStartMicros);
        src.write(row, Flows.SRC_IP);
        dst.write(row, Flows.DST_IP);
        writeTransport(row);
        row.setIfKnown(Flows.PACKETS, scaled(packets));
        row.setIfKnown(Flows.BYTES, scaled(bytes));
        row.setIfKnown(Flows.EXPORTED_PACKETS, exportedPackets);
        row.setIfKnown(Flows.EXPORTED_BYTES, exportedBytes);
        row.setIfKnown(Flows.SAMPLING_RATE, samplingRate < 0 ? UNKNOWN : Math.round(samplingRate));
        row.setIfKnown(Flows.REVERSE_PACKETS, scaled(reversePackets));
        row.setIfKnown(Flows.REVERSE_BYTES, scaled(reverseBytes));
        exporter.write(row, Flows.EXPORTER);
        if (nextHop.isSpecified()) {
            nextHop.write(row, Flows.NEXT_HOP);
        }
        if (postNat != null) {
            postNat.write(row, this);
        }
        row.setIfKnown(Flows.IN_INTERFACE, inInterface);
        row.setIfKnown(Flows.OUT_INTERFACE, outInterface);
        row.setIfKnown(Flows.SRC_AS, srcAs);
        row.setIfKnown(Flows.DST_AS, dstAs);
        if (event != null) {
            row.setText(Flows.FIREWALL_EVENT, event.label);
        }
        if (direction != null) {
            row.setText(Flows.DIRECTION, direction.label);
        }
        row.end();
    }

    /** Fields that mean nothing for the protocol are NULL, as they are in flows from a capture. */
    private void writeTransport(RowWriter row) {
        row.setIfKnown(Flows.PROTOCOL, protocol);
        if (IpProtocol.isIcmp(protocol)) {
            if (icmpTypeAndCode >= 0) {
                row.setLong(Flows.ICMP_TYPE, icmpTypeAndCode >> 8);
                row.setLong(Flows.ICMP_CODE, icmpTypeAndCode & 0xFF);
            }
        } else if (IpProtocol.hasPorts(protocol) || srcPort > 0 || dstPort > 0) {
            row.setIfKnown(Flows.SRC_PORT, srcPort);
            row.setIfKnown(Flows.DST_PORT, dstPort);
        }
        if (protocol == IpProtocol.TCP && tcpFlags >= 0) {
            row.setLong(Flows.TCP_FLAGS, tcpFlags & TCP_FLAG_BITS);
        }
    }

    private long scaled(long count) {
        return count > 0 && samplingRate > 1 ? Math.round(count * samplingRate) : count;
    }
}
