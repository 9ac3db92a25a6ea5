package dev.tracevault.model;

import java.io.IOException;

/** An input's bytes, after decompression. */
public interface Content {
    /** The size of content that is a stream. A stream can be read only once, in order, by one thread. */
    long UNKNOWN_SIZE = -1;

    /** The size in bytes, or {@link #UNKNOWN_SIZE}. Content of a known size can be read anywhere, by any thread. */
    long size();

    /** Reads between one and {@code length} bytes and returns how many, or -1 at the end. */
    int read(long position, byte[] into, int offset, int length) throws IOException;
}
