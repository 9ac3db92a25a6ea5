package dev.tracevault.capture.protocol;

import dev.tracevault.capture.stream.PayloadView;

/** Reads one protocol's messages from one direction of a stream, for as long as it can follow them. */
public interface MessageReader {
    /** Consumes the segment. Returns false, leaving the rest, at bytes that it cannot follow; it is then dropped. */
    boolean read(PayloadView segment);

    /** Gives up any unfinished message, because bytes are missing or the stream has ended. It is then dropped. */
    void abandon();

    /** Whether a hole would spoil what it is reading. If not, it reads on after one. */
    default boolean needsOrder() {
        return true;
    }

    /** Whether what it has read so far may yet turn out to be something else. */
    default boolean isTentative() {
        return false;
    }

    int heldBytes();
}
