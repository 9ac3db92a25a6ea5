package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;

/**
 * One export datagram, or one message of a file, in the caller's bytes. Nothing keeps them after it is decoded.
 *
 * @param end where the available bytes end
 * @param sentBytes the length as sent, which is more than is available if a capture cut it short
 * @param receivedMicros when it arrived, or 0 if that is unknown
 * @param clockOffsetMicros how far the exporter's clock is ahead; its flows' times are corrected by this much
 */
@SuppressWarnings("ArrayRecordComponent") // A view that is never compared; a copy would cost more than decoding.
public record Export(
        byte[] bytes, int start, int end, int sentBytes, Sender sender, long receivedMicros, long clockOffsetMicros) {
    /** Makes an export whose times need no correction. */
    public Export(byte[] bytes, int start, int end, int sentBytes, Sender sender, long receivedMicros) {
        this(bytes, start, end, sentBytes, sender, receivedMicros, 0);
    }

    int length() {
        return end - start;
    }

    boolean isCut() {
        return length() < sentBytes;
    }

    int u16(int offset) {
        return Bytes.u16(bytes, start + offset);
    }

    long u32(int offset) {
        return Bytes.u32(bytes, start + offset);
    }

    /** The time in the header, or the time of arrival if the exporter has no clock and sent zero. */
    long exportMicros(int secondsOffset) {
        return u32(secondsOffset) == 0 ? receivedMicros : u32(secondsOffset) * 1_000_000;
    }
}
