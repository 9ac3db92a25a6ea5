package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ACK;
import static dev.tracevault.testing.Frames.RST;
import static dev.tracevault.testing.Frames.SYN;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionsTest {
    private static final long SECOND = 1_000_000;

    private final Recording recording = new Recording();
    private final TcpScript tcp = TcpScript.toPort(recording, 80);

    @Test
    void countsEachDirection() {
        tcp.handshake().client.send("ping");
        tcp.close();
        Analysis analysis = Analysis.of(recording);
        assertThat(
                        analysis.connections(
                                "client_ip client_port server_ip server_port client_packets client_bytes server_packets server_bytes state"))
                .containsExactly("192.0.2.1 40000 198.51.100.1 80 5 204 2 80 closed");
        assertThat(analysis.flows("src_port packets bytes tcp_flags")).containsExactly("40000 5 204 19", "80 2 80 19");
        assertThat(analysis.select(Packets.TABLE, "connection_id"))
                .containsOnly(analysis.connections("connection_id").get(0));
    }

    @ParameterizedTest
    @CsvSource({
        "c2, unanswered",
        "c2 c4, unanswered",
        "c2 s20, refused",
        "c2 s18, unanswered",
        "c2 s18 c16, established",
        "c2 c16, established",
        "s18 c16, established",
        "c2 s18 c4, reset",
        "c2 s18 c17 s16, established",
        "c2 s18 c17 s17 c4, closed",
        "s16 c17 s17, joined mid-stream"
    })
    void namesTheStateAndTheClient(String sidesAndFlags, String state) {
        for (String step : sidesAndFlags.split(" ", -1)) {
            (step.startsWith("c") ? tcp.client : tcp.server).send(Integer.parseInt(step.substring(1)));
        }
        assertThat(Analysis.of(recording).connections("client_port state")).containsExactly("40000 " + state);
    }

    @Test
    void onlyASynWithANewNumberStartsAnotherConnection() {
        tcp.client.send(SYN);
        tcp.client.next--;
        tcp.pause(1_000_000).handshake().close();
        tcp.client.send(RST);
        tcp.client.next = 77_000;
        tcp.handshake();
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.connections("client_packets state")).containsExactly("6 closed", "2 established");
        assertThat(analysis.flows("packets")).containsExactly("8", "3");
    }

    @Test
    void aSynThatIsRefusedAndThenAcceptedIsEstablished() {
        tcp.client.send(SYN);
        tcp.server.send(RST | ACK);
        tcp.client.next--;
        tcp.pause(500_000).handshake();
        assertThat(Analysis.of(recording).connections("state syn_retries")).containsExactly("established 1");
    }

    @Test
    void aSynCapturedAfterItsAnswerBelongsToIt() {
        tcp.client.next++;
        tcp.server.send(SYN | ACK);
        tcp.client.send(ACK);
        tcp.client.next--;
        tcp.client.send(SYN);
        assertThat(Analysis.of(recording).connections("client_port client_packets"))
                .containsExactly("40000 2");
    }

    @ParameterizedTest
    @CsvSource({"false, 3599, 1", "false, 3601, 2", "false, -3602, 2", "true, 119, 1", "true, 121, 2"})
    void tcpEndsWhenIdle(boolean closed, long idleSeconds, int connections) {
        tcp.handshake();
        if (closed) {
            tcp.close();
        }
        tcp.pause(idleSeconds * SECOND).client.send(ACK);
        assertThat(Analysis.of(recording).connections("state")).hasSize(connections);
    }

    @Test
    void idlenessIsTheGapBetweenAConnectionsOwnPackets() {
        recording
                .ip(0, datagram(1))
                .ip(9999 * SECOND, datagram(2))
                .ip(60 * SECOND, datagram(1))
                .ip(121 * SECOND, datagram(1));
        assertThat(Analysis.of(recording).connections("client_port client_packets"))
                .containsExactly("5001 2", "5001 1", "5002 1");
    }

    @Test
    void aFlowIsOneClockMinuteEvenWhenPacketsAreOutOfOrder() {
        for (long millis : List.of(59_000, 60_001, 59_999, 60_002, 130_000)) {
            recording.ip(millis * 1000, datagram(1));
        }
        assertThat(Analysis.of(recording).flows("packets")).containsExactly("2", "2", "1");
    }

    @Test
    void anEchoAndItsReplyAreOneConnection() {
        recording
                .ip(0, ip("192.0.2.2", "192.0.2.1", 1, join("0000", new byte[6])))
                .ip(1, ip("192.0.2.1", "192.0.2.2", 1, join("0800", new byte[6])));
        Analysis analysis = Analysis.of(recording);
        assertThat(analysis.connections("client_ip client_port state")).containsExactly("192.0.2.1 null established");
        assertThat(analysis.flows("icmp_type icmp_code dst_port")).containsExactly("0 0 null", "8 0 null");
    }

    @Test
    void aFloodIsWrittenEarlyWithExactTotalsAndSparesOpenConnections() {
        tcp.handshake();
        for (int index = 0; index < 3000; index++) {
            recording.ip(5000 + index, datagram(index % 1500));
        }
        tcp.pause(SECOND).close();

        Analysis analysis = new Analysis().conversationsPerShard(8).run(recording.pcap());

        long evicted =
                analysis.connections("evicted").stream().filter("true"::equals).count();
        assertThat(evicted).isGreaterThan(2000);
        assertThat(analysis.source().notes()).containsEntry("connections written early to save memory", evicted);
        assertThat(analysis.rows.sum(Flows.TABLE, "packets")).isEqualTo(3006);
        assertThat(analysis.rows.sum(Connections.TABLE, "client_packets")).isEqualTo(3004);
        assertThat(analysis.connections("protocol state")).containsOnlyOnce("6 closed");
    }

    @Test
    void packetsOfKnownConversationsAllocateAlmostNothing() {
        tcp.handshake();
        IntStream.range(0, 200_000).forEach(index -> tcp.pause(-990).client.send(new byte[10]));
        Content file = new ArrayContent(recording.pcap());
        TrafficAnalyzer analyzer = new TrafficAnalyzer(
                Runnable::run, 1, new CollectedRows()::newSink, Protocols.BUILT_IN, false, false, 10);
        CaptureReader reader = new CaptureReader(Runnable::run, 1, 1 << 16, analyzer);
        reader.read(
                new Source(0, 0),
                CaptureFormat.PCAP,
                new ArrayContent(recording.slice(0, 9000).pcap()));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        long before = threads.getCurrentThreadAllocatedBytes();
        reader.read(new Source(0, 0), CaptureFormat.PCAP, file);

        // Each split has a list of its packets; the smallest object per packet would add 16 bytes.
        assertThat((threads.getCurrentThreadAllocatedBytes() - before) / recording.size())
                .isLessThan(16);
    }

    private static byte[] datagram(int index) {
        return ip("192.0.2.1", "192.0.2.2", 17, udp(5000 + index, 9, new byte[1]));
    }
}
