package dev.tracevault.capture.tls;

import dev.tracevault.capture.protocol.ApplicationProtocol;
import dev.tracevault.capture.protocol.ConnectionContext;
import dev.tracevault.capture.protocol.StreamAnalyzer;
import dev.tracevault.capture.stream.PayloadView;

/** The hellos of TLS (RFC 8446) and SSL, on any port. */
public record TlsProtocol() implements ApplicationProtocol.OverTcp {
    @Override
    public boolean mayStart(PayloadView segment) {
        return TlsReader.mayStart(segment);
    }

    @Override
    public StreamAnalyzer newStreamAnalyzer(ConnectionContext connection) {
        return new TlsAnalyzer(connection);
    }

    @Override
    public boolean startsEncryptedData(PayloadView segment) {
        return TlsReader.startsEncryptedData(segment);
    }
}
