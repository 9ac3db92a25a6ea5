package dev.tracevault.capture.http;

import dev.tracevault.capture.protocol.ApplicationProtocol;
import dev.tracevault.capture.protocol.ConnectionContext;
import dev.tracevault.capture.protocol.StreamAnalyzer;
import dev.tracevault.capture.stream.PayloadView;

/** HTTP/1.x (RFC 9112), on any port. */
public record HttpProtocol() implements ApplicationProtocol.OverTcp {
    @Override
    public boolean mayStart(PayloadView segment) {
        return HttpSyntax.mayStartMessage(segment);
    }

    @Override
    public StreamAnalyzer newStreamAnalyzer(ConnectionContext connection) {
        return new HttpAnalyzer(connection);
    }
}
