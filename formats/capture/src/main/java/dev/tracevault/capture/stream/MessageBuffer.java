package dev.tracevault.capture.stream;

import java.util.Arrays;

/** Collects a line or a message that spans TCP segments. It has no size limit, so the caller must set one. */
public final class MessageBuffer {
    private static final byte[] NOTHING = {};

    private byte[] bytes = NOTHING;
    private int length;

    /** Moves bytes from the segment until the buffer holds {@code total}, and returns whether it does. */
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

    /** Empties the buffer and frees its memory, since most connections are idle most of the time. */
    public void clear() {
        bytes = NOTHING;
        length = 0;
    }
}
