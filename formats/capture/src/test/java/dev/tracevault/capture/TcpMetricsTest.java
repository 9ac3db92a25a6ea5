package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ACK;
import static dev.tracevault.testing.Frames.RST;
import static dev.tracevault.testing.Frames.SYN;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.tcp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpMetricsTest {
    private final Recording recording = new Recording();
    private final TcpScript tcp = TcpScript.toPort(recording, 9);

    @Test
    void timesBothLegsOfTheHandshakeFromTheLastSyn() {
        tcp.client.send(SYN);
        tcp.client.next--;
        tcp.pause(1_000_000).client.send(SYN);
        tcp.pause(29_000).server.send(SYN | ACK);
        tcp.pause(1000).client.send(ACK);
        assertThat(metrics("handshake_rtt_us handshake_server_us handshake_client_us syn_retries retransmissions"))
                .isEqualTo("32000 30000 2000 1 1");
    }

    @Test
    void timesDataButNotWhatWasRetransmitted() {
        tcp.handshake().client.send("one");
        tcp.pause(9000).server.send("answer");
        tcp.pause(1000).client.send("two");
        tcp.client.next -= 3;
        tcp.pause(200_000).client.send("two");
        tcp.server.send(ACK);
        tcp.client.send("three");
        tcp.pause(29_000).server.send(ACK);
        assertThat(metrics("rtt_samples rtt_min_us rtt_mean_us rtt_max_us rtt_server_us rtt_client_us"))
                .isEqualTo("3 2000 14000 30000 20000 2000");
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, -15, Integer.MAX_VALUE - 15})
    void followsTheSequenceRuleAcrossAWrap(int initial) {
        tcp.server.next = initial;
        tcp.handshake();
        for (int offset : List.of(0, 20, 10, 15, 30)) {
            tcp.server.next = initial + 1 + offset;
            tcp.server.send(new byte[10]);
        }
        tcp.server.next--;
        tcp.server.send(new byte[1]); // A keep-alive.
        assertThat(
                        metrics(
                                "segments server_retransmissions server_out_of_order client_retransmissions client_out_of_order"))
                .isEqualTo("7 1 1 0 0");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithASetOfEveryNumberSeen(long seed) {
        Random random = new Random(seed);
        BitSet seen = new BitSet();
        int repeats = 0;
        int late = 0;
        tcp.handshake();
        int origin = tcp.client.next;
        for (int count = 0; count < 1000; count++) {
            int start = random.nextInt(10 * count + 50);
            int end = start + 2 + random.nextInt(10);
            boolean repeat = !seen.get(start, end).isEmpty();
            repeats += repeat ? 1 : 0;
            late += !repeat && start < seen.length() ? 1 : 0;
            seen.set(start, end);
            tcp.client.next = origin + start;
            tcp.client.send(new byte[end - start]);
        }
        assertThat(metrics("retransmissions out_of_order")).isEqualTo(repeats + " " + late);
    }

    @Test
    void countsZeroWindowsButNotThoseOfResets() {
        tcp.handshake();
        for (int flags : List.of(ACK, ACK, RST | ACK)) {
            byte[] segment = tcp(9, 40_000, tcp.server.next, tcp.client.next, flags, new byte[0]);
            recording.ip(
                    9000,
                    ip(
                            "198.51.100.1",
                            "192.0.2.1",
                            6,
                            ByteBuffer.wrap(segment).putShort(14, (short) 0).array()));
        }
        assertThat(metrics("zero_windows retransmissions")).isEqualTo("2 0");
    }

    private String metrics(String columns) {
        return String.join("|", Analysis.of(recording).connections(columns));
    }
}
