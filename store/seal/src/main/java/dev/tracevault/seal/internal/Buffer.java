package dev.tracevault.seal.internal;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;

/** A byte array output stream whose content can be read without a copy. */
final class Buffer extends ByteArrayOutputStream {
    Buffer(int capacity) {
        super(capacity);
    }

    /** The backing array, which is valid up to {@link #size}. */
    byte[] array() {
        return buf;
    }

    InputStream stream() {
        return new ByteArrayInputStream(buf, 0, count);
    }
}
