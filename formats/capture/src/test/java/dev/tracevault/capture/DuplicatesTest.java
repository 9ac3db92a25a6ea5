package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.ACK;
import static dev.tracevault.testing.Frames.fragment;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A packet that was delivered twice counts once, and one that was sent twice counts twice. */
class DuplicatesTest {
    private static final String[] PLACE_IN_FILE = {"connection_id", "number"};
    private static final UnaryOperator<byte[]> SAME = UnaryOperator.identity();
    private static final UnaryOperator<byte[]> TAGGED = DuplicatesTest::tagged;
    private static final UnaryOperator<byte[]> ROUTED = DuplicatesTest::routed;

    static Stream<Arguments> mirrors() {
        return Stream.of("192.0.2.", "2001:db8::")
                .flatMap(network -> Stream.of(
                        arguments(network, 12, List.of(SAME)),
                        arguments(network, 12, List.of(SAME, SAME)),
                        arguments(network, 12, List.of(SAME, ROUTED)),
                        arguments(network, 400, List.of(TAGGED)),
                        arguments(network, 30_000, List.of(ROUTED, TAGGED))));
    }

    @ParameterizedTest
    @MethodSource("mirrors")
    void copiesChangeNoRow(String network, int lagMicros, List<UnaryOperator<byte[]>> copiers) {
        Recording traffic = trafficWithRealRepeats(network);
        Analysis plain = Analysis.of(traffic);
        Analysis mirrored = Analysis.of(traffic.mirrored(lagMicros, copiers));

        assertThat(plain.source().notes()).doesNotContainKey(DuplicateFilter.NOTE);
        assertThat(plain.connections("retransmissions")).contains("1");
        assertThat(mirrored.allRows(PLACE_IN_FILE)).isEqualTo(plain.allRows(PLACE_IN_FILE));
        assertThat(mirrored.source().notes())
                .containsEntry(DuplicateFilter.NOTE, (long) traffic.size() * copiers.size());
        assertThat(mirrored.source().skipped()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void copiesOfRandomTrafficChangeNoRowOnAnySplitsOrThreads(long seed) {
        Recording traffic = RandomTraffic.of(seed, 300).inTimeOrder();
        byte[] mirrored = traffic.mirrored(7, List.of(ROUTED)).pcap();

        assertThat(new Analysis()
                        .threads(3).splitBytes(3000).run(mirrored).allRows(PLACE_IN_FILE).stream()
                                .filter(row -> row.contains("_ip=")))
                .containsExactlyElementsOf(new Analysis()
                        .keepDuplicates().run(traffic.pcap()).allRows(PLACE_IN_FILE).stream()
                                .filter(row -> row.contains("_ip="))
                                .toList());
    }

    @Test
    void copiesCanBeKept() {
        Recording mirrored = trafficWithRealRepeats("192.0.2.").mirrored(12, List.of(SAME));
        Analysis kept = new Analysis().keepDuplicates().run(mirrored.pcap());

        assertThat(kept.rows.of(Packets.TABLE)).hasSize(mirrored.size());
        assertThat(kept.source().notes()).doesNotContainKey(DuplicateFilter.NOTE);
    }

    @Test
    void anIdTellsLateCopiesFromRepeats() {
        Recording traffic = new Recording();
        IntStream.range(0, 20).forEach(index -> traffic.ip(index * 10L, datagram(index + 1, 64)));

        assertThat(packets(traffic)).isEqualTo(20);
        assertThat(packets(traffic.mirrored(5000, List.of(SAME)))).isEqualTo(20);
    }

    @ParameterizedTest
    @CsvSource({"0, 1000, 50", "1, 20000, 50", "0, 10, 48", "1, 10, 48"})
    void aSteadyStreamOfOneDatagramLosesAtMostItsFirstTwoRepeats(int id, long gapMicros, long packets) {
        Recording traffic = new Recording();
        IntStream.range(0, 50).forEach(index -> traffic.ip(index * gapMicros, datagram(id, 64)));

        assertThat(packets(traffic)).isEqualTo(packets);
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.", "2001:db8::"})
    void aBurstOfOneDatagramCountsWhereOtherTrafficHasNoCopies(String network) {
        Recording others = new Recording();
        IntStream.range(0, 1000)
                .forEach(port -> others.ip(port * 1000L, ip(network + 3, network + 4, 17, udp(port, 7, new byte[8]))));
        assertThat(packets(others.mirrored(12, List.of(SAME)))).isEqualTo(1000);

        byte[] repeated = ip(network + 1, network + 2, 17, udp(5000, 9, new byte[20]));
        IntStream.range(0, 3).forEach(index -> others.ip(2_000_000 + index * 10L, repeated));
        assertThat(packets(others)).isEqualTo(1003);
    }

    @Test
    void aTraceroutesProbesAreNoCopies() {
        Recording traffic = new Recording();
        IntStream.rangeClosed(1, 9).forEach(ttl -> traffic.ip(ttl, datagram(0, ttl)));

        assertThat(packets(traffic)).isEqualTo(9);
    }

    @Test
    void aTagThatMovesTheCutOfAShortSnapLengthHidesNoCopy() {
        Recording traffic =
                new Recording().snapLength(96).ip(0, ip("192.0.2.1", "192.0.2.2", 17, udp(1, 2, new byte[500])));

        assertThat(packets(traffic.mirrored(12, List.of(TAGGED)))).isEqualTo(1);
    }

    @Test
    void cutFramesWithoutIpAreNeverTakenForCopies() {
        byte[] frame = join(new byte[12], "8137", new byte[100]);
        Recording traffic = new Recording().snapLength(40).frame(0, frame).frame(3, frame);

        assertThat(Analysis.of(traffic).rows.of(Packets.TABLE)).hasSize(2);
    }

    @Test
    void copiesAreStillFoundOnceTheMemoryOfPacketsHasTurnedOver() {
        Recording traffic = new Recording();
        IntStream.range(0, 70_000).forEach(index -> traffic.ip(index * 10L, datagram(1 + index % 65_535, 64)));

        assertThat(packets(traffic.mirrored(5005, List.of(SAME)))).isEqualTo(70_000);
    }

    /** Traffic in which some packets really were sent twice. Only its fragments have IP ids. */
    private static Recording trafficWithRealRepeats(String network) {
        String client = network + 1;
        String server = network + 2;
        Recording traffic = new Recording();
        TcpScript script = new TcpScript(traffic, client, 40_000, server, 80).handshake();
        script.client.send("GET / HTTP/1.1\r\n\r\n");
        int lost = script.server.next;
        script.server.send("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n");
        // Three duplicate ACKs and a fast retransmission, as on a LAN.
        script.pause(-900).server.send("x");
        int next = script.server.next;
        for (int ack = 0; ack < 3; ack++) {
            script.pause(-950).client.send(ACK);
        }
        script.server.next = lost;
        script.pause(-950).server.send("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n");
        script.server.next = next;
        script.close();
        byte[] query = ip(client, server, 17, udp(5353, 53, SampleMessages.query(1, "example.org")));
        byte[] large = udp(6000, 2049, new byte[792]);
        return traffic.ip(100_000, query)
                .ip(300_000, query)
                .ip(400_000, fragment(client, server, 17, 9, large, 0, 400))
                .ip(400_001, fragment(client, server, 17, 9, large, 400, 800))
                .frame(500_000, join(new byte[12], "0806 0001 0800 0604", new byte[22]));
    }

    private static byte[] tagged(byte[] frame) {
        return join(Arrays.copyOf(frame, 12), "8100 0005", Arrays.copyOfRange(frame, 12, frame.length));
    }

    /** The frame after a router: with another MAC address, a lower TTL and another checksum. */
    private static byte[] routed(byte[] frame) {
        frame[0] = 2;
        if (frame[14] >> 4 == 4) {
            frame[22]--;
            frame[24]++;
        } else if (frame[14] >> 4 == 6) {
            frame[21]--;
        }
        return frame;
    }

    private static byte[] datagram(int id, int ttl) {
        return ByteBuffer.wrap(ip("192.0.2.1", "192.0.2.2", 17, udp(5000, 9, new byte[20])))
                .putShort(4, (short) id)
                .put(8, (byte) ttl)
                .array();
    }

    private static long packets(Recording recording) {
        return Analysis.of(recording).rows.sum(Flows.TABLE, "packets");
    }
}
