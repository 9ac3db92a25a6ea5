package dev.tracevault.filesystem;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** An input stream whose subclasses implement only the reading of many bytes at a time. */
public abstract class BulkInputStream extends InputStream {
    /** Reads between one and {@code length} bytes and returns how many, or -1 at the end. */
    protected abstract int readSome(byte[] into, int offset, int length) throws IOException;

    @Override
    public final int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        return length == 0 ? 0 : readSome(into, offset, length);
    }

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return readSome(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }
}
