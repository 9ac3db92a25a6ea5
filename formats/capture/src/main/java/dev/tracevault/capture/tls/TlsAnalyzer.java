package dev.tracevault.capture.tls;

import dev.tracevault.capture.protocol.ConnectionContext;
import dev.tracevault.capture.protocol.MessageReader;
import dev.tracevault.capture.protocol.StreamAnalyzer;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Tls;
import org.jspecify.annotations.Nullable;

/** Pairs one connection's ClientHellos with the server's answers, and writes the rows of {@code tls}. */
final class TlsAnalyzer implements StreamAnalyzer {
    private static final int HELD_BYTES = 512;

    private record PendingHello(
            boolean fromFirst,
            long micros,
            @Nullable String serverName,
            int version,
            @Nullable String protocols,
            String ja4) {}

    private final ConnectionContext connection;
    private @Nullable PendingHello unanswered;

    TlsAnalyzer(ConnectionContext connection) {
        this.connection = connection;
    }

    @Override
    public MessageReader newReader(boolean fromFirst, boolean followsGap) {
        return new TlsReader(this, connection, fromFirst);
    }

    /** Writes a ClientHello that is still unanswered. */
    @Override
    public void flush() {
        write(null);
    }

    @Override
    public int heldBytes() {
        return unanswered == null ? 0 : HELD_BYTES;
    }

    void add(int type, Hello hello, boolean fromFirst, long micros) {
        if (type == Hello.CLIENT) {
            flush();
            connection.identify("tls", hello.serverName, fromFirst);
            unanswered = new PendingHello(
                    fromFirst, micros, hello.serverName, hello.version, hello.protocols, Ja4.of(hello));
        } else {
            connection.identify("tls", null, !fromFirst);
            write(Hello.versionName(hello.version));
        }
    }

    private void write(@Nullable String negotiatedVersion) {
        PendingHello pending = unanswered;
        if (pending == null) {
            return;
        }
        unanswered = null;
        RowWriter row = connection.beginExchange(Tls.TABLE, pending.micros(), pending.fromFirst());
        row.setText(Tls.SERVER_NAME, pending.serverName());
        row.setText(Tls.VERSION, Hello.versionName(pending.version()));
        row.setText(Tls.NEGOTIATED_VERSION, negotiatedVersion);
        row.setText(Tls.ALPN, pending.protocols());
        row.setText(Tls.JA4, pending.ja4());
        row.end();
    }
}
