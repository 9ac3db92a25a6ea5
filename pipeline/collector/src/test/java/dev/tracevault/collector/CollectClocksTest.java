package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.query.internal.report.Reports;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Most of these tests start a collector on a prepared spool, as after a crash, so that they can choose the times of
 * arrival.
 */
class CollectClocksTest {
    private static final int LINK_TYPE_RAW_IP = 101;
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;
    private static final DateTimeFormatter CLASSIC =
            DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    @TempDir
    Path folder;

    private CollectorHarness collector;

    @BeforeEach
    void makeCollector() {
        collector = new CollectorHarness(folder);
    }

    @AfterEach
    void stopCollector() throws IOException {
        collector.stop();
    }

    private final long start = Instant.now().getEpochSecond() - 60;
    private final String logins =
            "SELECT user_name, host, (epoch(ts) - %d)::BIGINT, coalesce(epoch(claimed_ts) - epoch(ts), -1)::BIGINT FROM auth ORDER BY 1"
                    .formatted(start);

    @Test
    void zonesAreCorrectedAndShownAndBacklogsAreNot() throws Exception {
        syslog("192.0.2.1", 0, classic(-5 * HOUR, "west", "a"));
        syslog("192.0.2.1", 0, classic(0, "utc", "b"));
        syslog("192.0.2.2", 0, classic(-2 * HOUR, "queued", "c"));
        syslog("192.0.2.2", 0, classic(-HOUR, "queued", "d"));
        syslog("192.0.2.2", 0, classic(0, "queued", "e"));
        collector.startAndStop();
        syslog("192.0.2.1", 30, classic(-5 * HOUR - 700, "west", "f"));
        collector.startAndStop();

        assertThat(collector.sql(logins))
                .containsExactly(
                        "a\twest\t0\t-18000",
                        "b\tutc\t0\t-1",
                        "c\tqueued\t-7200\t-1",
                        "d\tqueued\t-3600\t-1",
                        "e\tqueued\t0\t-1",
                        "f\twest\t-700\t-18000");
        String senders = Reports.named("senders").sql(Map.of());
        assertThat(collector.sql(senders))
                .anyMatch(row -> row.matches("syslog\t192.0.2.1\t.*\t-18000"))
                .anyMatch(row -> row.matches("syslog\t192.0.2.2\t.*\t0"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void correctedRecordsAreNotStoredAgainFromTheSendersOwnFiles(boolean areFilesFirst) throws Exception {
        long slow = 40 * DAY + 77;
        List<String> lines = new ArrayList<>();
        Recording capture = new Recording();
        for (int second = 0; second < 6; second++) {
            String line = Instant.ofEpochSecond(start + second - slow) + " web " + failure("abcdef".substring(second));
            byte[] datagram = Exports.currentV5(second);
            ByteBuffer.wrap(datagram).putInt(8, (int) (start + second - slow));
            lines.add(line);
            capture.ip(second * 1_000_000L, Frames.ip("192.0.2.1", "192.0.2.9", 17, Frames.udp(2055, 2055, datagram)));
            if (second > 0) {
                syslog("192.0.2.1", second, "<38>" + line);
                export("192.0.2.1", second, 8, -slow, datagram);
            }
        }
        if (!areFilesFirst) {
            collector.startAndStop();
        }
        collector.ingestExports(Files.write(folder.resolve("exports.pcap"), capture.pcap()));
        collector.ingestLog(Files.write(folder.resolve("auth.log"), lines));
        collector.startAndStop();

        assertThat(
                        collector.sql(
                                "SELECT count(*), count(claimed_ts) FROM auth UNION ALL SELECT count(*), count(claimed_ts) FROM flows"))
                .containsExactly("6\t" + (areFilesFirst ? 0 : 5), "6\t" + (areFilesFirst ? 0 : 5));
    }

    @Test
    void aStatedZoneIsBelieved() throws Exception {
        syslog("192.0.2.1", 0, classic(0, "web", "a"));
        collector.zone = ZoneOffset.ofHours(2);
        collector.startAndStop();
        assertThat(collector.sql(logins)).containsExactly("a\tweb\t-7200\t-1");
    }

    @Test
    void aMessageGetsItsSendersAddressAndItsTimeOfArrival() throws Exception {
        syslog("192.0.2.1", 1, "<38>" + failure("a"));
        syslog("192.0.2.1", 2, "<38>gate " + failure("b"));
        syslog("192.0.2.1", 3, classic(3, "", "c"));
        syslog("2001:db8::1", 4, failure("d"));
        syslog("192.0.2.1", 5, "\t" + failure("e"));
        collector.startAndStop();
        assertThat(collector.sql(logins))
                .containsExactly(
                        "a\t192.0.2.1\t1\t-1", "b\tgate\t2\t-1", "c\t192.0.2.1\t3\t-1", "d\t2001:db8::1\t4\t-1");
    }

    @Test
    void anExportersClockIsCorrectedEvenInDataThatWaitsForItsTemplate() throws Exception {
        long slow = 1000 * DAY + 77;
        byte[] data = Exports.ipfix(1, Exports.set(256, Frames.i32(5)));
        export("192.0.2.1", 0, 8, -slow, Exports.currentV5(0));
        export("192.0.2.1", 1, 8, -slow, Exports.currentV5(1));
        export("192.0.2.1", 2, 8, -slow, Exports.currentV5(2));
        export("192.0.2.2", 0, 4, DAY, data);
        export("192.0.2.3", 0, 8, 0, Exports.currentV5(0));
        collector.startAndStop();
        export("192.0.2.2", 9, 4, DAY, Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4"))));

        collector.startAndStop();
        assertThat(collector.sql(
                        "SELECT exporter, (epoch(ts) - %1$d)::BIGINT, (epoch(end_ts) - %1$d)::BIGINT,".formatted(start)
                                + " coalesce(epoch(claimed_ts) - epoch(ts), -1)::BIGINT FROM flows ORDER BY 1, 2"))
                .containsExactly(
                        "192.0.2.1\t-4\t-3\t" + -slow,
                        "192.0.2.1\t-3\t-2\t" + -slow,
                        "192.0.2.1\t-2\t-1\t" + -slow,
                        "192.0.2.2\t0\t0\t" + DAY,
                        "192.0.2.3\t-4\t-3\t-1");
    }

    @Test
    void aFollowedFileBeginsInTheStatedYearAndPassesNewYearAcrossARestart() throws Exception {
        String times = "SELECT strftime(ts, '%Y-%m-%d') FROM auth ORDER BY user_name";
        Path log = Files.writeString(
                folder.resolve("auth.log"),
                "Dec 31 23:59:00 web " + failure("a") + "\nJan  1 00:01:00 web " + failure("b") + "\n");
        collector.followed = List.of(log);
        collector.roll = Duration.ofSeconds(1);
        collector.year = 2019;
        collector.start().awaitRows(times, "2019-12-31", "2020-01-01");
        collector.stop();
        Files.writeString(log, "Feb 29 10:00:00 web " + failure("c") + "\n", StandardOpenOption.APPEND);
        collector.start().awaitRows(times, "2019-12-31", "2020-01-01", "2020-02-29");
        collector.stop();
    }

    @Test
    void recordsThatBreakADecoderAreSetAsideAndTheRestIsCommitted() throws Exception {
        byte[] frame = Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(1, 2, "a secret".getBytes(UTF_8)));
        collector.saveDamagedState();
        syslog("192.0.2.1", 0, classic(0, "web", "a"));
        // No table takes a row with this time, and the row is written only when the roll ends.
        collector.spoolPacket(Long.MIN_VALUE, LINK_TYPE_RAW_IP, frame);
        export("192.0.2.3", 0, 8, 0, Exports.currentV5(0));
        syslog("192.0.2.1", 1, classic(1, "web", "b"));
        collector.keepEvidence = true;
        collector.startAndStop();

        assertThat(collector.sql("SELECT (SELECT count(*) FROM auth), count(*) FROM flows"))
                .containsExactly("2\t1");
        assertThat(collector.sql("SELECT (SELECT sum(skipped) FROM sources), sum(set_aside) FROM senders"))
                .containsExactly("2\t2");
        assertThat(collector.messages()).containsOnlyOnce("set aside").doesNotContain("delayed");
        try (Stream<Path> files = Files.list(collector.spoolFolder())) {
            List<Path> kept =
                    files.filter(file -> file.toString().endsWith(".aside")).toList();
            assertThat(kept).hasSize(1);
            assertThat(Files.readString(kept.get(0), ISO_8859_1)).doesNotContain("a secret");
        }
    }

    private void syslog(String sender, long second, String message) {
        collector.spoolSyslog(sender, arrivalNanos(second), message.getBytes(UTF_8));
    }

    /** {@code timeOffset} is where the datagram's header has its time, which is set to {@code clockOffset} from now. */
    private void export(String sender, long second, int timeOffset, long clockOffset, byte[] datagram) {
        ByteBuffer.wrap(datagram).putInt(timeOffset, (int) (start + second + clockOffset));
        collector.spoolExport(sender, arrivalNanos(second), datagram);
    }

    private long arrivalNanos(long second) {
        return (start + second) * 1_000_000_000 + 1_000_000;
    }

    private String classic(long second, String host, String user) {
        return "<38>" + CLASSIC.format(Instant.ofEpochSecond(start + second)) + " " + host + " " + failure(user);
    }

    private static String failure(String user) {
        int id = user.charAt(0);
        return "sshd[" + id + "]: Failed password for " + user + " from 198.51.100.7 port " + id + " ssh2";
    }
}
