package dev.tracevault.capture.stream;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Bytes;
import org.jspecify.annotations.Nullable;

/** The next bytes of a TCP stream, in order, for a reader to consume. Valid only during the call that it is given to. */
public final class PayloadView {
    private byte[] bytes = {};

    /** The packet, while {@link #bytes} holds only the head of its payload. */
    private @Nullable Packet partial;

    private int position;
    private int end;
    private int endSequence;
    private int acknowledgement;
    private long micros;
    private long skippedBeyond;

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

    public static PayloadView of(Packet packet) {
        PayloadView segment = new PayloadView();
        segment.wrap(
                packet.bytes,
                null,
                packet.payloadStart,
                packet.payloadCaptured,
                packet.sequence,
                packet.acknowledgement,
                packet.timeMicros);
        return segment;
    }

    /** Consumes bytes. Those beyond this segment are passed over when they come, and not missed if they never do. */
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

    public int peek(int offset) {
        return Bytes.u8(position + offset < bytes.length ? bytes : bytes(), position + offset);
    }

    /** The offset of the next such byte, or -1. */
    public int indexOf(byte value) {
        byte[] whole = bytes();
        for (int at = position; at < end; at++) {
            if (whole[at] == value) {
                return at - position;
            }
        }
        return -1;
    }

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

    /** The sequence number of the next byte that has not been consumed. */
    public int sequence() {
        return endSequence - remaining() + (int) skippedBeyond;
    }

    /** How far the sender had received the other direction when it sent these bytes. */
    public int acknowledgement() {
        return acknowledgement;
    }

    public long micros() {
        return micros;
    }

    long skippedBeyond() {
        return skippedBeyond;
    }
}
