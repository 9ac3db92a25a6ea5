package dev.tracevault.ingest.input;

import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Content;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Content whose first bytes have been read into memory, so that they can be looked at before it is read in order. */
public final class ReadAhead implements Content {
    private final Content content;
    private final Content start;

    public ReadAhead(Content content, int maxBytes) {
        this.content = content;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[Input.HEAD_BYTES];
        for (int count = 0; count >= 0 && bytes.size() < maxBytes; ) {
            try {
                count = content.read(bytes.size(), buffer, 0, buffer.length);
                bytes.write(buffer, 0, Math.max(count, 0));
            } catch (IOException e) {
                count = -1; // The decoder meets the same failure, and reports it.
            }
        }
        this.start = new ArrayContent(bytes.toByteArray());
    }

    public Content start() {
        return start;
    }

    @Override
    public long size() {
        return content.size();
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) throws IOException {
        return (position < start.size() ? start : content).read(position, into, offset, length);
    }
}
