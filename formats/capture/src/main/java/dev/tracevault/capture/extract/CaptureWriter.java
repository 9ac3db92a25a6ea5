package dev.tracevault.capture.extract;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Writes a capture file. */
public interface CaptureWriter {
    /** Writes one packet. The frame is the remaining bytes of a heap buffer. */
    void write(int linkType, long timeNanos, long wireBytes, ByteBuffer frame) throws IOException;
}
