package dev.tracevault.seal.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;

/** Collects bytes, and lends them without a copy. */
final class Buffer extends ByteArrayOutputStream {
    Buffer(int capacity) {
        super(capacity);
    }

    /** Valid up to {@link #size}. */
    byte[] array() {
        return buf;
    }

    InputStream stream() {
        return new ByteArrayInputStream(buf, 0, count);
    }
}
