package dev.tracevault.capture.protocol;

import dev.tracevault.capture.stream.PayloadView;

/** Analyzes one protocol on one TCP connection, through a {@link MessageReader} for each direction. */
public interface StreamAnalyzer extends ProtocolAnalyzer {
    /**
     * Makes a reader for one direction, which is at once given the segment where a message may start.
     *
     * @param followsGap whether earlier bytes of this direction were missed or not understood
     */
    MessageReader newReader(boolean fromFirst, boolean followsGap);

    /**
     * Whether this analyzer wants a segment that no reader is following, before any protocol is asked whether it may
     * start there. This is for messages that cannot be recognised alone, such as a client's commands after the server's
     * greeting. It may only peek at the segment.
     */
    default boolean expects(PayloadView segment, boolean fromFirst) {
        return false;
    }
}
