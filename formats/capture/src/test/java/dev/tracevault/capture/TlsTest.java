package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.join;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.packet.LinkTypes;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.capture.track.ConversationRows;
import dev.tracevault.capture.track.Shard;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.tables.Tls;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static final byte[] HELLO = SampleMessages.clientHello("WWW.example.org");

    private final Recording recording = new Recording();
    private final TcpScript tcp = TcpScript.toPort(recording, 8443).handshake();

    @Test
    void givesThePublishedFingerprintOfChrome() {
        tcp.client.send(HELLO);
        tcp.server.send(SampleMessages.SERVER_HELLO);
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.select(Tls.TABLE, "server_name version negotiated_version alpn ja4"))
                .containsExactly("www.example.org TLS 1.3 TLS 1.3 h2,http/1.1 t13d1516h2_8daaf6152771_d8a2da3f94cd");
        assertThat(analysis.connections("service server_name")).containsExactly("tls www.example.org");
    }

    @Test
    void encryptedDataIsToldFromAHelloWithoutFetchingIt() {
        Packet packet = new Packet();
        packet.linkType = LinkTypes.RAW_IP;
        packet.bytes = Frames.ip(
                "192.0.2.1",
                "192.0.2.2",
                6,
                Frames.tcp(40_000, 443, 0, 0, Frames.ACK, join("17 0303 0064", new byte[100])));
        packet.capturedBytes = packet.bytes.length;
        new PacketDecoder().decode(packet);
        Summaries summaries = new Summaries();
        summaries.add(0, packet, Summaries.Payload.HEAD);
        Summaries.read(
                ByteBuffer.wrap(summaries.take()),
                packet,
                List.of(packet.source),
                (source, offset, length) -> new byte[length]);

        new Shard(new ConversationRows(RowSink.DISCARDING), Protocols.BUILT_IN, 1).track(packet);

        assertThat(packet.restOfPayload).as("the part still to be fetched").isNotNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 7, 700})
    void aHelloMaySpanRecordsAndReorderedSegments(int cut) {
        byte[] message = SampleMessages.clientHelloMessage("example.org");
        byte[] records = join(
                SampleMessages.record(Arrays.copyOf(message, cut)),
                SampleMessages.record(Arrays.copyOfRange(message, cut, message.length)));
        tcp.client.next += cut;
        tcp.client.send(Arrays.copyOfRange(records, cut, records.length));
        tcp.client.next -= records.length;
        tcp.client.send(Arrays.copyOf(records, cut));
        assertThat(Analysis.of(recording).select(Tls.TABLE, "server_name negotiated_version"))
                .containsExactly("example.org null");
    }

    @Test
    void findsHellosAfterStartTlsAndAfterARetry() {
        tcp.client.send("STARTTLS\r\n");
        tcp.client.send(HELLO);
        tcp.server.send(SampleMessages.SERVER_HELLO);
        tcp.client.send(join("14 0303 0001 01", HELLO));
        assertThat(Analysis.of(recording).select(Tls.TABLE, "server_name")).hasSize(2);
    }

    @Test
    void readsAHelloInTheLayoutOfSsl2() {
        tcp.client.send(join("801f 01 0301 0006 0000 0010 010080 00002f", new byte[16]));
        assertThat(Analysis.of(recording).select(Tls.TABLE, "version ja4"))
                .singleElement()
                .asString()
                .startsWith("TLS 1.0 t10i010000_")
                .endsWith("_000000000000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CONNECT example.org:443 HTTP/1.1\r\n\r\n", "PROXY TCP4 192.0.2.9 192.0.2.8 1 2\r\n"})
    void findsAHelloBehindAPreambleInItsSegment(String preamble) {
        tcp.client.send(join(preamble.getBytes(UTF_8), HELLO));
        assertThat(Analysis.of(recording).select(Tls.TABLE, "server_name")).containsExactly("www.example.org");
    }

    @Test
    void aCutOrMalformedHelloIsCountedAndKeepsItsConnection() {
        byte[] malformed = HELLO.clone();
        malformed[44] = 0x7F;
        tcp.client.send(malformed);
        tcp.client.send(Arrays.copyOf(HELLO, 500));
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.rows.of(Tls.TABLE)).isEmpty();
        assertThat(analysis.connections("state")).containsExactly("established");
        assertThat(analysis.source().notes())
                .containsOnly(entry("malformed TLS hellos", 1L), entry("TLS hellos cut short", 1L));
    }
}
