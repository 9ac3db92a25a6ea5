package dev.tracevault.capture.protocol;

import dev.tracevault.capture.stream.PayloadView;
import java.io.Serializable;

/**
 * A protocol that is read from the payloads of connections. Implement {@link OverTcp}, {@link OverUdp} or both, and add
 * the class to the list in {@code Protocols}.
 *
 * <p>One instance serves every thread and is sent to Spark tasks, so it must have no mutable state. The methods that
 * are given a payload run for most packets of a capture: they must not allocate, and may only peek at the payload. They
 * should reject other traffic by its first 16 bytes, as on Spark a look further in reads the capture file again.
 */
public sealed interface ApplicationProtocol extends Serializable {
    /** A protocol whose messages are read from a TCP stream, after its segments have been put in order. */
    non-sealed interface OverTcp extends ApplicationProtocol {
        /**
         * Whether a message may start at the first byte of this segment, which has at least one. It is asked in either
         * direction whenever no reader is following that direction: at the start, after a hole, and after a reader
         * has stopped.
         */
        boolean mayStart(PayloadView segment);

        /** Called once for a connection, the first time that {@link #mayStart} is true. */
        StreamAnalyzer newStreamAnalyzer(ConnectionContext connection);

        /**
         * Whether the segment starts with this protocol's ciphertext. Once the connection has this protocol's analyzer
         * and both sides have sent ciphertext, its payloads are no longer looked at.
         */
        default boolean startsEncryptedData(PayloadView segment) {
            return false;
        }
    }

    /** A protocol whose messages are read from UDP datagrams, after their IP fragments have been joined. */
    non-sealed interface OverUdp extends ApplicationProtocol {
        /**
         * Whether the analyzer should be given this datagram. It is asked of every datagram, replies included, because
         * Spark drops the payloads that no protocol accepts before it knows their connections. The view is empty if the
         * capture kept only the headers.
         */
        boolean accepts(PayloadView datagram);

        /** Called once for a connection, the first time that {@link #accepts} is true. */
        DatagramAnalyzer newDatagramAnalyzer(ConnectionContext connection);
    }
}
