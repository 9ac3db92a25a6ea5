package dev.tracevault.capture.stream;

import java.util.Arrays;

/** Collects a line or a message that spans segments. Callers bound how much. */
public final class MessageBuffer {
    private static final byte[] NOTHING = {};

    private byte[] bytes = NOTHING;
    private int length;

    /** Moves bytes out of the segment until {@code total} are here, and returns whether they are. */
    public boolean fill(PayloadView segment, int total) {
        int count = Math.min(total - length, segment.remaining());
        if (count > 0) {
            if (length + count > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.max(length + count, 2 * bytes.length));
            }
            System.arraycopy(segment.bytes(), segment.position(), bytes, length, count);
            segment.skip(count);
            length += count;
        }
        return length >= total;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }

    /** Lets go of the memory too, since most connections are idle most of the time. */
    public void clear() {
        bytes = NOTHING;
        length = 0;
    }
}
