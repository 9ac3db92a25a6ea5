package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.BulkOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/** Gathers what is written into parts, and seals them. */
public final class SealingStream extends BulkOutputStream {
    private final SealedWriter writer;
    private final Closeable beneath;
    private byte[] part = {};
    private int filled;
    private boolean usable = true;

    public SealingStream(SealedWriter writer, Closeable beneath) {
        this.writer = writer;
        this.beneath = beneath;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (!usable) {
            throw new IOException("the stream is closed, or an earlier write failed");
        }
        // If this write fails, a part is lost. The stream then stays unusable, so that the file never gets an index.
        usable = false;
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, writer.partBytes() - filled);
            if (filled + count > part.length) {
                part = Arrays.copyOf(part, Math.min(writer.partBytes(), 2 * (filled + count)));
            }
            System.arraycopy(bytes, offset + done, part, filled, count);
            filled += count;
            done += count;
            if (filled == writer.partBytes()) {
                writer.add(part, filled);
                part = new byte[filled];
                filled = 0;
            }
        }
        usable = true;
    }

    @Override
    public void close() throws IOException {
        try (beneath;
                writer) {
            if (usable) {
                usable = false;
                writer.add(part, filled);
                writer.finish();
            }
        }
    }
}
