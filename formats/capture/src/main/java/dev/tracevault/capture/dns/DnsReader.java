package dev.tracevault.capture.dns;

import dev.tracevault.capture.protocol.ConnectionContext;
import dev.tracevault.capture.protocol.MessageReader;
import dev.tracevault.capture.stream.MessageBuffer;
import dev.tracevault.capture.stream.PayloadView;
import dev.tracevault.model.Bytes;

/** Follows the DNS messages in one direction of a TCP stream, where each comes after its length (RFC 7766). */
final class DnsReader implements MessageReader {
    private static final int PREFIX_BYTES = 2;
    private static final int HEADER_BYTES = 12;

    private final DnsAnalyzer analyzer;
    private final ConnectionContext connection;
    private final boolean fromFirst;
    private final MessageBuffer message = new MessageBuffer();
    private long micros;

    DnsReader(DnsAnalyzer analyzer, ConnectionContext connection, boolean fromFirst) {
        this.analyzer = analyzer;
        this.connection = connection;
        this.fromFirst = fromFirst;
    }

    @Override
    public boolean read(PayloadView segment) {
        micros = segment.micros();
        while (message.fill(segment, PREFIX_BYTES + HEADER_BYTES)) {
            // After a hole, the reader may start inside a message. A real header is long enough and has at most one
            // question.
            if (length() < HEADER_BYTES || Bytes.u16(message.bytes(), PREFIX_BYTES + 4) > 1) {
                connection.note("TCP segments on port 53 that start no DNS message");
                return false;
            }
            if (!message.fill(segment, PREFIX_BYTES + length())) {
                break;
            }
            deliver();
        }
        return true;
    }

    @Override
    public void abandon() {
        if (message.length() > PREFIX_BYTES) {
            deliver();
        }
    }

    @Override
    public int heldBytes() {
        return message.bytes().length;
    }

    private int length() {
        return Bytes.u16(message.bytes(), 0);
    }

    private void deliver() {
        analyzer.add(message.bytes(), PREFIX_BYTES, message.length() - PREFIX_BYTES, length(), fromFirst, micros);
        message.clear();
    }
}
