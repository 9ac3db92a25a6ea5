package dev.tracevault.ingest.input;

import dev.tracevault.model.Content;
import java.io.IOException;
import java.io.InputStream;

/** Reads content from its start, in order. Closing it leaves the content open. */
public final class ContentStream extends InputStream {
    private final Content content;
    private long position;

    public ContentStream(Content content) {
        this.content = content;
    }

    /** How many bytes have been read. */
    public long position() {
        return position;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = length == 0 ? 0 : content.read(position, into, offset, length);
        position += Math.max(count, 0);
        return count;
    }
}
