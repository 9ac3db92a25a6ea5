package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.fragment;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.track.ConversationRows;
import dev.tracevault.capture.track.Shard;
import dev.tracevault.model.Column;
import dev.tracevault.model.SecondProfile;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.CollectedRows;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row that spans several seconds says what was counted in each, and a flow names its server's port. */
class SecondProfilesTest {
    private static final long START_SECOND = Recording.START_MICROS / 1_000_000;

    @Test
    void onlyRowsThatCrossASecondHaveAProfile() {
        Analysis analysis = Analysis.of(new Recording()
                .ip(0, datagram(5000, 9, 10))
                .ip(999_999, datagram(5000, 9, 20))
                .ip(999_999, datagram(5001, 9, 10))
                .ip(1_000_000, datagram(5001, 9, 20)));

        assertThat(profiles(analysis, Flows.TABLE, 2)).containsExactly("{}", "{0=[1, 38], 1=[1, 48]}");
        assertThat(profiles(analysis, Connections.TABLE, 13)).first().isEqualTo("{}");
    }

    @Test
    void fragmentsCountInTheirOwnSecondsThoughTheClockStepsBack() {
        byte[] whole = udp(5000, 9, new byte[792]);
        Analysis analysis = Analysis.of(new Recording()
                .ip(5_000_000, fragment("192.0.2.1", "192.0.2.2", 17, 7, whole, 0, 480))
                .ip(7_000_000, datagram(5000, 9, 10))
                .ip(2_000_000, fragment("192.0.2.1", "192.0.2.2", 17, 7, whole, 480, 800)));

        assertThat(profiles(analysis, Flows.TABLE, 2)).containsExactly("{2=[1, 340], 5=[1, 500], 7=[1, 38]}");
        assertConsistent(analysis);
    }

    @Test
    void countersFollowRolesThatAreLearntLate() {
        Recording recording = new Recording();
        TcpScript script = new TcpScript(recording, "192.0.2.1", 80, "198.51.100.1", 40_000);
        script.server.send(new byte[100]);
        script.pause(1_000_000).server.next -= 100;
        script.server.send(new byte[100]);
        script.pause(1_000_000).client.send("GET / HTTP/1.1\r\n\r\n");
        Analysis analysis = Analysis.of(recording);

        assertThat(analysis.connections("server_port")).containsExactly("40000");
        assertThat(analysis.flows("server_port")).containsExactly("40000", "40000");
        assertThat(profiles(analysis, Connections.TABLE, 13))
                .containsExactly("{0=[0, 0, 1, 140, 1, 0, 0, 0, 0, 0, 0, 0, 0],"
                        + " 1=[0, 0, 1, 140, 1, 1, 0, 1, 0, 0, 0, 0, 0],"
                        + " 2=[1, 58, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]}");
    }

    @Test
    void aFlowKeepsTheServerOfItsOwnConnection() {
        byte[] reply = ip("192.0.2.2", "192.0.2.1", 17, udp(6000, 5000, new byte[1]));
        Analysis analysis = Analysis.of(new Recording()
                .ip(0, datagram(5000, 6000, 1))
                .ip(10, reply)
                .ip(100_000_000, reply)
                .ip(100_000_010, datagram(5000, 6000, 1))
                .ip(200_000_000, ip("192.0.2.1", "192.0.2.2", 1, join("0800 0000 0001 0001"))));

        assertThat(analysis.flows("server_port")).containsExactly("6000", "6000", "5000", "5000", "null");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void everyProfileAddsUpToItsRowAndLiesWithinIt(long seed) {
        Analysis analysis = new Analysis()
                .conversationsPerShard(seed > 4 ? 1 : 100)
                .run(RandomTraffic.of(seed, 500).pcap());

        assertThat(analysis.connections("_seconds")).anyMatch(text -> !text.equals("null"));
        assertConsistent(analysis);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 24})
    void connectionsWhoseProfilesOutgrowTheBudgetAreWrittenEarly(int conversations) {
        CollectedRows rows = new CollectedRows();
        Shard shard = new Shard(new ConversationRows(rows.newSink()), Protocols.BUILT_IN, 100);
        Packet packet = new Packet();
        packet.protocol = 47;
        packet.hasTransport = true;
        packet.ipBytes = 1000;
        // Two dozen conversations exceed the shard's limit before any one exceeds its own.
        int seconds = conversations == 1 ? 70_000 : 40_000;
        for (int second = 0; second < seconds; second++) {
            for (int host = 1; host <= conversations; host++) {
                packet.srcLow = host;
                packet.timeMicros = Recording.START_MICROS + second * 1_000_000L;
                shard.track(packet);
            }
        }
        shard.finish();

        assertThat(rows.select(Connections.TABLE, "evicted"))
                .contains("true", "false")
                .hasSizeLessThan(2 * conversations + 1);
        assertThat(rows.sum(Connections.TABLE, "client_packets")).isEqualTo((long) seconds * conversations);
        assertConsistent(rows, Connections.TABLE, Connections.COUNTERS);
    }

    private static byte[] datagram(int srcPort, int dstPort, int payloadBytes) {
        return ip("192.0.2.1", "192.0.2.2", 17, udp(srcPort, dstPort, new byte[payloadBytes]));
    }

    private static void assertConsistent(Analysis analysis) {
        assertConsistent(analysis.rows, Flows.TABLE, Flows.COUNTERS);
        assertConsistent(analysis.rows, Connections.TABLE, Connections.COUNTERS);
    }

    private static void assertConsistent(CollectedRows rows, Table table, List<Column> counters) {
        for (Map<String, Object> row : rows.of(table)) {
            long first = number(row, "ts") / 1_000_000 - START_SECOND;
            long last = number(row, "end_ts") / 1_000_000 - START_SECOND;
            NavigableMap<Long, List<Long>> profile = profile(row, counters.size());
            assertThat(profile.isEmpty()).isEqualTo(first == last);
            if (first != last) {
                assertThat(List.of(profile.firstKey(), profile.lastKey())).containsExactly(first, last);
                assertThat(profile.values().stream().reduce(SecondProfilesTest::sum))
                        .contains(counters.stream()
                                .map(column -> number(row, column.name()))
                                .toList());
            }
        }
    }

    private static long number(Map<String, Object> row, String column) {
        return (Long) row.getOrDefault(column, 0L);
    }

    private static List<String> profiles(Analysis analysis, Table table, int counters) {
        return analysis.rows.of(table).stream()
                .map(row -> profile(row, counters).toString())
                .toList();
    }

    private static NavigableMap<Long, List<Long>> profile(Map<String, Object> row, int counters) {
        byte[] text = ((String) row.getOrDefault("_seconds", "")).getBytes(UTF_8);
        SecondProfile.Reader reader = new SecondProfile.Reader();
        reader.wrap(text, 0, text.length);
        NavigableMap<Long, List<Long>> bySecond = new TreeMap<>();
        for (long[] counts = new long[counters]; reader.next(counts); ) {
            bySecond.merge(
                    reader.second() - START_SECOND,
                    LongStream.of(counts).boxed().toList(),
                    SecondProfilesTest::sum);
        }
        return bySecond;
    }

    private static List<Long> sum(List<Long> one, List<Long> other) {
        return IntStream.range(0, one.size())
                .mapToObj(at -> one.get(at) + other.get(at))
                .toList();
    }
}
