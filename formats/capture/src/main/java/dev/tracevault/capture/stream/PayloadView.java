package dev.tracevault.capture.stream;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The next bytes of a TCP stream, or the payload of a UDP datagram. The view and its bytes are reused, so they are valid
 * only during the call that receives them.
 */
public final class PayloadView {
    private byte[] bytes = {};

    /** The packet to fetch the rest from, while {@link #bytes} holds only the head of a shuffled payload. */
    private @Nullable Packet partial;

    private int position;
    private int end;
    private int endSequence;
    private int acknowledgement;
    private long micros;
    private long skippedBeyond;
    private int srcPort;
    private int dstPort;
    private boolean multicast;
    private int uncapturedBytes;

    /** Shows the payload of one packet, and returns this view. */
    public PayloadView wrap(Packet packet) {
        wrap(
                packet.bytes,
                packet.restOfPayload == null ? null : packet,
                packet.payloadStart,
                packet.payloadCaptured,
                packet.sequence,
                packet.acknowledgement,
                packet.timeMicros);
        describe(packet.srcPort, packet.dstPort, packet.isMulticast(), packet.payloadLength - packet.payloadCaptured);
        return this;
    }

    void wrap(
            byte[] from,
            @Nullable Packet ifPartial,
            int start,
            int length,
            int sequence,
            int acknowledged,
            long timeMicros) {
        bytes = from;
        partial = ifPartial;
        position = start;
        end = start + length;
        endSequence = sequence + length;
        acknowledgement = acknowledged;
        micros = timeMicros;
        skippedBeyond = 0;
    }

    void describe(int senderPort, int receiverPort, boolean toMulticast, int bytesCutOff) {
        srcPort = senderPort;
        dstPort = receiverPort;
        multicast = toMulticast;
        uncapturedBytes = bytesCutOff;
    }

    /**
     * Consumes bytes. In a TCP stream the count may reach beyond this segment. The later bytes are then skipped as they
     * arrive, and it does not count as a hole if they were not captured.
     */
    public void skip(long count) {
        int here = (int) Math.min(count, remaining());
        position += here;
        skippedBeyond += count - here;
    }

    /** Goes back to an earlier {@link #position}. */
    public void rewind(int earlier) {
        position = earlier;
        skippedBeyond = 0;
    }

    public int remaining() {
        return end - position;
    }

    /** The unsigned byte at an offset from the position, or -1 beyond the end. */
    public int peek(int offset) {
        if (offset >= remaining()) {
            return -1;
        }
        return Bytes.u8(position + offset < bytes.length ? bytes : bytes(), position + offset);
    }

    /** Whether the remaining bytes start with the whole of this ASCII text. */
    public boolean startsWith(String text) {
        for (int offset = 0; offset < text.length(); offset++) {
            if (peek(offset) != text.charAt(offset)) {
                return false;
            }
        }
        return true;
    }

    /** The offset from the position of the next byte with this value, or -1. */
    public int indexOf(byte value) {
        byte[] whole = bytes();
        for (int at = position; at < end; at++) {
            if (whole[at] == value) {
                return at - position;
            }
        }
        return -1;
    }

    /** The array that holds the {@link #remaining} bytes, from {@link #position} on. */
    public byte[] bytes() {
        if (partial != null) {
            bytes = partial.wholeBytes();
            partial = null;
        }
        return bytes;
    }

    public int position() {
        return position;
    }

    /** How many more bytes the packet had, which the capture's snap length cut off. */
    public int uncapturedBytes() {
        return uncapturedBytes;
    }

    /** Whether the sender or the receiver has this port. */
    public boolean usesPort(int port) {
        return srcPort == port || dstPort == port;
    }

    public boolean isMulticast() {
        return multicast;
    }

    /** The TCP sequence number of the next byte that has not been consumed. */
    public int sequence() {
        return endSequence - remaining() + (int) skippedBeyond;
    }

    /** The TCP acknowledgement number: how much of the other direction the sender had received by then. */
    public int acknowledgement() {
        return acknowledgement;
    }

    /** When the packet was captured. */
    public long micros() {
        return micros;
    }

    long skippedBeyond() {
        return skippedBeyond;
    }
}
