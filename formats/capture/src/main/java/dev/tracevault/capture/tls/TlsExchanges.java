package dev.tracevault.capture.tls;

import dev.tracevault.capture.stream.Dialogue;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Tls;
import org.jspecify.annotations.Nullable;

/** Pairs one connection's ClientHellos with the server's answers, and writes the rows of {@code tls}. */
public final class TlsExchanges {
    private static final int HELD_BYTES = 512;

    private record Offer(
            boolean fromFirst,
            long micros,
            @Nullable String serverName,
            int version,
            @Nullable String protocols,
            String ja4) {}

    private final Dialogue dialogue;
    private @Nullable Offer unanswered;

    public TlsExchanges(Dialogue dialogue) {
        this.dialogue = dialogue;
    }

    /** Writes a ClientHello that is still unanswered. */
    public void flush() {
        write(null);
    }

    public int heldBytes() {
        return unanswered == null ? 0 : HELD_BYTES;
    }

    void add(int type, Hello hello, boolean fromFirst, long micros) {
        if (type == Hello.CLIENT) {
            flush();
            dialogue.identify("tls", hello.serverName, fromFirst);
            unanswered = new Offer(fromFirst, micros, hello.serverName, hello.version, hello.protocols, Ja4.of(hello));
        } else {
            dialogue.identify("tls", null, !fromFirst);
            write(Hello.versionName(hello.version));
        }
    }

    private void write(@Nullable String negotiatedVersion) {
        Offer offer = unanswered;
        if (offer == null) {
            return;
        }
        unanswered = null;
        RowWriter row = dialogue.beginRow(Tls.TABLE, offer.micros(), offer.fromFirst());
        row.setText(Tls.SERVER_NAME, offer.serverName());
        row.setText(Tls.VERSION, Hello.versionName(offer.version()));
        row.setText(Tls.NEGOTIATED_VERSION, negotiatedVersion);
        row.setText(Tls.ALPN, offer.protocols());
        row.setText(Tls.JA4, offer.ja4());
        row.end();
    }
}
