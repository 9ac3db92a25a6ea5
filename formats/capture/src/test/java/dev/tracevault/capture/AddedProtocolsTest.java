package dev.tracevault.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.capture.protocol.ApplicationProtocol;
import dev.tracevault.capture.protocol.ConnectionContext;
import dev.tracevault.capture.protocol.DatagramAnalyzer;
import dev.tracevault.capture.protocol.MessageReader;
import dev.tracevault.capture.protocol.StreamAnalyzer;
import dev.tracevault.capture.stream.MessageBuffer;
import dev.tracevault.capture.stream.PayloadView;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Tls;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Two tiny protocols that the product knows nothing of get reassembly, memory limits and shuffling from the contract. */
class AddedProtocolsTest {
    private static final Protocols PROTOCOLS =
            Protocols.BUILT_IN.with(new Doorbell()).with(new Lookup());

    private final Recording recording = new Recording();

    /** The server greets with {@code +DOOR}. The client sends lines: {@code USER name} logs in, and any other ends it. */
    private record Doorbell() implements ApplicationProtocol.OverTcp {
        @Override
        public boolean mayStart(PayloadView segment) {
            return segment.startsWith("+DOOR");
        }

        @Override
        public StreamAnalyzer newStreamAnalyzer(ConnectionContext connection) {
            return new DoorbellAnalyzer(connection);
        }
    }

    private static final class DoorbellAnalyzer implements StreamAnalyzer {
        private final ConnectionContext connection;
        private boolean greeted;
        private boolean ended;
        private boolean firstIsClient;

        DoorbellAnalyzer(ConnectionContext connection) {
            this.connection = connection;
        }

        @Override
        public boolean expects(PayloadView segment, boolean fromFirst) {
            return !ended && fromFirst == firstIsClient;
        }

        @Override
        public MessageReader newReader(boolean fromFirst, boolean followsGap) {
            if (greeted) {
                return new CommandReader();
            }
            greeted = true;
            firstIsClient = !fromFirst;
            connection.identify("doorbell", null, firstIsClient);
            return segment -> false;
        }

        private final class CommandReader implements MessageReader {
            private final MessageBuffer line = new MessageBuffer();

            @Override
            public boolean read(PayloadView segment) {
                while (!ended && segment.remaining() > 0) {
                    int newline = segment.indexOf((byte) '\n');
                    line.fill(segment, line.length() + (newline < 0 ? segment.remaining() : newline + 1));
                    if (newline >= 0) {
                        run(new String(line.bytes(), 0, line.length() - 1, UTF_8), segment.micros());
                        line.clear();
                    }
                }
                return !ended;
            }

            @Override
            public int heldBytes() {
                return line.bytes().length;
            }

            private void run(String command, long micros) {
                ended = !command.startsWith("USER ");
                if (!ended) {
                    RowWriter row = connection.beginRow(Auth.TABLE, micros);
                    row.setText(Auth.USER_NAME, command.substring("USER ".length()));
                    connection.setAddress(row, Auth.SRC_IP, firstIsClient);
                    row.setLong(Auth.SRC_PORT, connection.port(firstIsClient));
                    row.end();
                }
            }
        }
    }

    /** A datagram {@code ?name} asks, and {@code !} answers. */
    private record Lookup() implements ApplicationProtocol.OverUdp {
        @Override
        public boolean accepts(PayloadView datagram) {
            // Accepting an empty view shows whether a payload that was not shuffled is taken for one that was cut off.
            return datagram.peek(0) == '?' || datagram.peek(0) == '!' || datagram.remaining() == 0;
        }

        @Override
        public DatagramAnalyzer newDatagramAnalyzer(ConnectionContext connection) {
            return new LookupAnalyzer(connection);
        }
    }

    private static final class LookupAnalyzer implements DatagramAnalyzer {
        private final ConnectionContext connection;
        private String name = "";
        private long askedMicros;
        private boolean firstIsClient;

        LookupAnalyzer(ConnectionContext connection) {
            this.connection = connection;
        }

        @Override
        public void read(PayloadView datagram, boolean fromFirst) {
            boolean asks = datagram.peek(0) == '?';
            firstIsClient = fromFirst == asks;
            connection.identify("lookup", null, firstIsClient);
            write(!asks);
            if (asks) {
                name = new String(datagram.bytes(), datagram.position() + 1, datagram.remaining() - 1, UTF_8);
                askedMicros = datagram.micros();
            }
        }

        @Override
        public int heldBytes() {
            return name.length();
        }

        @Override
        public void flush() {
            write(false);
        }

        private void write(boolean answered) {
            if (!name.isEmpty()) {
                RowWriter row = connection.beginExchange(Dns.TABLE, askedMicros, firstIsClient);
                row.setText(Dns.NAME, name);
                row.setBoolean(Dns.HAS_RESPONSE, answered);
                row.end();
                name = "";
            }
        }
    }

    @Test
    void aTcpProtocolReadsReorderedSegmentsAfterTheServersGreeting() {
        TcpScript tcp = greeted(40_000);
        tcp.client.next += 7;
        tcp.client.send("ice\nUSER bob\n");
        tcp.client.next -= 20;
        tcp.client.send("USER al");

        Analysis analysis = analyze();

        assertThat(analysis.select(Auth.TABLE, "user_name src_ip src_port"))
                .containsExactly("alice 192.0.2.1 40000", "bob 192.0.2.1 40000");
        assertThat(analysis.connections("service")).containsExactly("doorbell");
        assertThat(Analysis.of(recording).connections("service")).containsExactly("null");
    }

    @Test
    void theGreetingShowsTheServerWhereTheHandshakeWasMissed() {
        TcpScript tcp = new TcpScript(recording, "192.0.2.1", 700, "198.51.100.1", 50_000);
        tcp.server.send("+DOOR\n");

        assertThat(analyze().connections("service server_port")).containsExactly("doorbell 50000");
    }

    @Test
    void builtInProtocolsGoOnWhereAnAddedOneStops() {
        TcpScript tcp = greeted(40_000);
        tcp.client.send(Frames.join("USER alice\nSTARTTLS\n".getBytes(UTF_8), SampleMessages.clientHello("a.example")));
        TcpScript.toPort(recording, 80).handshake().client.send("GET /door HTTP/1.1\r\n\r\n");

        Analysis analysis = analyze();

        assertThat(analysis.select(Auth.TABLE, "user_name")).containsExactly("alice");
        assertThat(analysis.select(Tls.TABLE, "server_name")).containsExactly("a.example");
        assertThat(analysis.select(Http.TABLE, "uri")).containsExactly("/door");
    }

    @Test
    void aMessageWithoutEndIsGivenUpAtTheSharedMemoryLimit() {
        TcpScript tcp = greeted(40_000);
        for (int segment = 0; segment < 80; segment++) {
            tcp.client.send("x".repeat(60_000));
        }

        assertThat(analyze().source().notes())
                .contains(entry("connections whose waiting data was given up to save memory", 1L));
    }

    @Test
    void aUdpProtocolPairsItsDatagramsAndWritesTheLastAtTheEnd() {
        lookUpTwoNames();

        Analysis analysis = analyze();

        assertThat(analysis.select(Dns.TABLE, "name has_response client_ip server_port"))
                .containsExactly("printer true 192.0.2.1 7000", "scanner false 192.0.2.1 7000");
        assertThat(analysis.connections("server_port service")).containsExactly("7000 lookup", "7001 null");
    }

    @Test
    void shuffledPacketsGiveTheSameRowsWithOnlyRecognisedPayloadsSentWhole() throws Exception {
        greeted(40_000).client.send("USER a-name-that-is-longer-than-the-head\n");
        greeted(40_001).client.send("quit, in a segment that no protocol recognises\n");
        lookUpTwoNames();
        byte[] file = recording.pcap();
        Protocols received = serializedAndRead(PROTOCOLS);
        CollectedRows rows = new CollectedRows();
        TrafficAnalyzer analyzer = new TrafficAnalyzer(Runnable::run, 1, rows::newSink, received, false, false, 10);
        List<String> shuffled = new ArrayList<>();
        CaptureReader reader = new CaptureReader(Runnable::run, 1, file.length, new PacketConsumer() {
            @Override
            public void accept(Packet packet) {
                Summaries.Payload payload = received.payloadToShuffle(packet);
                if (packet.payloadLength > 0) {
                    shuffled.add((char) packet.bytes[packet.payloadStart] + " " + payload);
                }
                analyzer.accept(afterShuffle(packet, payload, file));
            }

            @Override
            public CompletableFuture<?> flush() {
                return analyzer.flush();
            }
        });

        reader.read(new Source(0, 0), CaptureFormat.PCAP, new ArrayContent(file));
        reader.finish();
        analyzer.finish();

        assertThat(shuffled)
                .containsExactly("+ WHOLE", "U WHOLE", "+ WHOLE", "q HEAD", "? WHOLE", "! WHOLE", "? WHOLE", "o NONE");
        Analysis local = analyze();
        assertThat(List.of(Auth.TABLE, Dns.TABLE, Connections.TABLE))
                .allSatisfy(table -> assertThat(rows.of(table)).isNotEmpty().isEqualTo(local.rows.of(table)));
    }

    private Analysis analyze() {
        return new Analysis().protocols(PROTOCOLS).run(recording.pcap());
    }

    private TcpScript greeted(int clientPort) {
        TcpScript tcp = new TcpScript(recording, "192.0.2.1", clientPort, "198.51.100.1", 7000).handshake();
        tcp.server.send("+DOOR\n");
        return tcp;
    }

    private void lookUpTwoNames() {
        datagram(1000, "192.0.2.1", 40_000, "198.51.100.1", 7000, "?printer");
        datagram(2000, "198.51.100.1", 7000, "192.0.2.1", 40_000, "!");
        datagram(3000, "192.0.2.1", 40_000, "198.51.100.1", 7000, "?scanner");
        datagram(4000, "192.0.2.1", 40_000, "198.51.100.1", 7001, "other traffic");
    }

    private void datagram(long micros, String src, int srcPort, String dst, int dstPort, String text) {
        recording.ip(micros, Frames.ip(src, dst, 17, Frames.udp(srcPort, dstPort, text.getBytes(UTF_8))));
    }

    private static Packet afterShuffle(Packet packet, Summaries.Payload payload, byte[] file) {
        Summaries summaries = new Summaries();
        summaries.add(0, packet, payload);
        Packet arrived = new Packet();
        Summaries.read(
                ByteBuffer.wrap(summaries.take()),
                arrived,
                List.of(packet.source),
                (source, offset, length) -> Arrays.copyOfRange(file, (int) offset, (int) offset + length));
        return arrived;
    }

    private static Protocols serializedAndRead(Protocols protocols) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(protocols);
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            return (Protocols) in.readObject();
        }
    }
}
