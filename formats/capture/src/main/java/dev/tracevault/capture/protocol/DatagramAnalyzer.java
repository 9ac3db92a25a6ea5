package dev.tracevault.capture.protocol;

import dev.tracevault.capture.stream.PayloadView;

/** Analyzes one protocol on one UDP connection. */
public interface DatagramAnalyzer extends ProtocolAnalyzer {
    /** Reads a datagram that the protocol accepted. Datagrams come in capture order. */
    void read(PayloadView datagram, boolean fromFirst);
}
