package dev.tracevault.capture.stream;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.packet.Packet;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts one direction of a TCP stream in order. Segments that arrive in order are read in place; only those beyond a
 * hole are copied, and only if the reader needs them. Where segments overlap, the earlier copy wins.
 */
public final class StreamAssembler {
    /** If more bytes than this wait behind a hole, the assembler stops waiting for the hole to fill. */
    public static final int MAX_HELD_BYTES = 256 << 10;

    private static final int OVERHEAD_BYTES_PER_SEGMENT = 128;
    /** A segment this far behind is not a retransmission. It shows that a stray segment moved the position ahead. */
    private static final int MAX_STRAY_BYTES = 16 << 20;

    private static final class HeldSegment {
        final byte[] captured;
        final int length;
        final int acknowledgement;
        final long micros;

        HeldSegment(Packet packet) {
            captured = Arrays.copyOfRange(
                    packet.wholeBytes(), packet.payloadStart, packet.payloadStart + packet.payloadCaptured);
            length = packet.payloadLength;
            acknowledgement = packet.acknowledgement;
            micros = packet.timeMicros;
        }

        int size() {
            return captured.length + OVERHEAD_BYTES_PER_SEGMENT;
        }
    }

    private final StreamReader reader;
    private final PayloadView segment;
    private final int srcPort;
    private final int dstPort;
    private final TreeMap<Long, HeldSegment> heldByStart = new TreeMap<>();
    private int heldBytes;
    // Positions are sequence numbers with their wraps counted in the upper bits.
    private long next;
    private long latest;

    /** Assemblers on one thread may share the view {@code segment}. Only the ports of {@code firstPacket} are used. */
    public StreamAssembler(StreamReader reader, PayloadView segment, Packet firstPacket, int firstSequence) {
        this.reader = reader;
        this.segment = segment;
        srcPort = firstPacket.srcPort;
        dstPort = firstPacket.dstPort;
        next = firstSequence;
        latest = firstSequence;
    }

    public void add(Packet packet, int sequence) {
        long start = unwrap(sequence);
        latest = start;
        if (next - start > MAX_STRAY_BYTES && !reader.needsOrder()) {
            next = start;
        }
        if (start > next && reader.needsOrder()) {
            hold(start, new HeldSegment(packet));
        } else {
            deliver(
                    start,
                    packet.payloadLength,
                    packet.bytes,
                    packet.restOfPayload == null ? null : packet,
                    packet.payloadStart,
                    packet.payloadCaptured,
                    packet.acknowledgement,
                    packet.timeMicros);
        }
        while (heldBytes > 0
                && (heldByStart.firstKey() <= next || heldBytes > MAX_HELD_BYTES || !reader.needsOrder())) {
            deliverFirstHeld();
        }
    }

    /** Stops waiting for missing bytes that the other side has acknowledged, as they will not be sent again. */
    public void acknowledged(int acknowledgement) {
        while (heldBytes > 0 && heldByStart.firstKey() <= Math.max(next, unwrap(acknowledgement))) {
            deliverFirstHeld();
        }
    }

    /** Stops waiting for missing bytes, and delivers every segment that is held. */
    public void flush() {
        while (heldBytes > 0) {
            deliverFirstHeld();
        }
    }

    public int heldBytes() {
        return heldBytes;
    }

    private void hold(long start, HeldSegment held) {
        HeldSegment earlier = heldByStart.get(start);
        if (earlier == null || earlier.length < held.length) {
            heldByStart.put(start, held);
            heldBytes += held.size() - (earlier == null ? 0 : earlier.size());
        }
    }

    private void deliverFirstHeld() {
        Map.Entry<Long, HeldSegment> first = requireNonNull(heldByStart.pollFirstEntry());
        HeldSegment held = first.getValue();
        heldBytes -= held.size();
        deliver(
                first.getKey(),
                held.length,
                held.captured,
                null,
                0,
                held.captured.length,
                held.acknowledgement,
                held.micros);
    }

    private void deliver(
            long start,
            int length,
            byte[] bytes,
            @Nullable Packet ifPartial,
            int offset,
            int captured,
            int acknowledgement,
            long micros) {
        skipTo(start);
        if (next < start + captured) {
            int known = (int) (next - start);
            segment.wrap(bytes, ifPartial, offset + known, captured - known, (int) next, acknowledgement, micros);
            segment.describe(srcPort, dstPort, false, length - captured);
            reader.read(segment);
            next = start + captured + segment.skippedBeyond();
        }
        skipTo(start + length);
    }

    private void skipTo(long position) {
        if (next < position) {
            reader.gap();
            next = position;
        }
    }

    private long unwrap(int sequence) {
        int ahead = sequence - (int) latest;
        return latest + ahead;
    }
}
