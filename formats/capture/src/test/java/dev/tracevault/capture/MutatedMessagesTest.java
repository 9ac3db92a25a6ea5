package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Tls;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No change to an application's bytes throws, hangs or loses the connection's row. */
@Timeout(120)
class MutatedMessagesTest {
    private static final int CONNECTIONS = 2000;
    private static final byte[] TELLING_BYTES = join("00 01 03 16 0a 0d 20 30 3a 3f 66 7f 80 c0 ff");

    static Stream<Arguments> exchanges() {
        String requests =
                "POST /a HTTP/1.1\r\nHost: a:1\r\nContent-Length: 2\r\n\r\nhiPUT /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n";
        String responses =
                "HTTP/1.1 100 \r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\nHTTP/1.0 200\r\nContent-Type: a/b\r\n\r\nrest";
        return Stream.of(
                Arguments.of(Http.TABLE, 80, requests.getBytes(UTF_8), responses.getBytes(UTF_8)),
                Arguments.of(Tls.TABLE, 443, SampleMessages.clientHello("example.org"), SampleMessages.SERVER_HELLO),
                Arguments.of(
                        Dns.TABLE,
                        53,
                        SampleMessages.framed(SampleMessages.query(1, "a.example")),
                        SampleMessages.framed(SampleMessages.response(1, "a.example"))));
    }

    @ParameterizedTest(name = "port {1}")
    @MethodSource("exchanges")
    void overTcp(Table table, int port, byte[] request, byte[] response) {
        Random random = new Random(port);
        Recording recording = new Recording();
        for (int index = 0; index < CONNECTIONS; index++) {
            TcpScript tcp = new TcpScript(recording, "192.0.2.1", 2000 + index, "198.51.100.1", port).handshake();
            sendInPieces(tcp.client, mutated(request, random), random);
            sendInPieces(tcp.server, mutated(response, random), random);
        }
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.rows.of(Connections.TABLE)).hasSize(CONNECTIONS);
        assertThat(analysis.rows.of(table)).isNotEmpty();
        assertThat(analysis.source().notes()).isNotEmpty();
    }

    @Test
    void overUdp() {
        Random random = new Random(1);
        Recording recording = new Recording();
        for (int index = 0; index < 5 * CONNECTIONS; index++) {
            byte[] message = mutated(SampleMessages.response(1, "a.example"), random);
            recording.ip(
                    index,
                    ip(
                            "192.0.2.53",
                            "192.0.2.1",
                            17,
                            udp(53, 2000 + index, Arrays.copyOf(message, 4 + random.nextInt(2 * message.length)))));
        }
        assertThat(Analysis.of(recording).rows.of(Dns.TABLE)).hasSize(5 * CONNECTIONS);
    }

    private static byte[] mutated(byte[] original, Random random) {
        byte[] bytes = original.clone();
        for (int changes = random.nextInt(4); changes >= 0; changes--) {
            int at = random.nextInt(random.nextBoolean() ? bytes.length : Math.min(bytes.length, 100));
            bytes[at] = random.nextBoolean()
                    ? (byte) random.nextInt()
                    : TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
        }
        return bytes;
    }

    private static void sendInPieces(TcpScript.Side side, byte[] bytes, Random random) {
        for (int from = 0, to; from < bytes.length; from = to) {
            to = Math.min(bytes.length, from + 1 + random.nextInt(bytes.length));
            side.next += random.nextInt(20) == 0 ? random.nextInt() >> random.nextInt(32) : 0;
            side.send(Arrays.copyOfRange(bytes, from, to));
        }
    }
}
