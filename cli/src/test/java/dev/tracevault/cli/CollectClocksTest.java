package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolSegment;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.IpAddress;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Most of these give a collector a spool that a crash has left, so that times of arrival are the test's to choose. */
class CollectClocksTest {
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;
    private static final DateTimeFormatter CLASSIC =
            DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    @TempDir
    Path folder;

    private final long start = Instant.now().getEpochSecond() - 60;
    private final String logins =
            "SELECT user_name, host, (epoch(ts) - %d)::BIGINT, coalesce(epoch(claimed_ts) - epoch(ts), -1)::BIGINT FROM auth ORDER BY 1"
                    .formatted(start);

    @Test
    void zonesAreCorrectedAndShownAndBacklogsAreNot() throws Exception {
        spool(
                syslog("192.0.2.1", 0, classic(-5 * HOUR, "west", "a")),
                syslog("192.0.2.1", 0, classic(0, "utc", "b")),
                syslog("192.0.2.2", 0, classic(-2 * HOUR, "queued", "c")),
                syslog("192.0.2.2", 0, classic(-HOUR, "queued", "d")),
                syslog("192.0.2.2", 0, classic(0, "queued", "e")));
        collect();
        spool(syslog("192.0.2.1", 30, classic(-5 * HOUR - 700, "west", "f")));
        RunningServer collector = collect();

        assertThat(collector.sql(logins))
                .containsExactly(
                        "a\twest\t0\t-18000",
                        "b\tutc\t0\t-1",
                        "c\tqueued\t-7200\t-1",
                        "d\tqueued\t-3600\t-1",
                        "e\tqueued\t0\t-1",
                        "f\twest\t-700\t-18000");
        assertThat(collector.run("report", "senders", "--format=csv").expect(0).out())
                .containsPattern("syslog,192.0.2.1,.*,-18000\\R")
                .containsPattern("syslog,192.0.2.2,.*,0\\R");
        assertThat(collector.run("status").expect(0).out()).containsPattern("syslog +192.0.2.1 .* -18,?000");
    }

    @Test
    void aStatedZoneIsBelieved() throws Exception {
        spool(syslog("192.0.2.1", 0, classic(0, "web", "a")));
        assertThat(collect("--zone", "+02:00").sql(logins)).containsExactly("a\tweb\t-7200\t-1");
    }

    @Test
    void aMessageGetsItsSendersAddressAndItsTimeOfArrival() throws Exception {
        spool(
                syslog("192.0.2.1", 1, "<38>" + failure("a")),
                syslog("192.0.2.1", 2, "<38>gate " + failure("b")),
                syslog("192.0.2.1", 3, classic(3, "", "c")),
                syslog("2001:db8::1", 4, failure("d")),
                syslog("192.0.2.1", 5, "\t" + failure("e")));
        assertThat(collect().sql(logins))
                .containsExactly(
                        "a\t192.0.2.1\t1\t-1", "b\tgate\t2\t-1", "c\t192.0.2.1\t3\t-1", "d\t2001:db8::1\t4\t-1");
    }

    @Test
    void anExportersClockIsCorrectedEvenInDataThatWaitsForItsTemplate() throws Exception {
        long slow = 1000 * DAY + 77;
        byte[] data = Exports.ipfix(1, Exports.set(256, Frames.i32(5)));
        spool(
                export("192.0.2.1", 0, 8, -slow, CollectFlowsTest.v5(0)),
                export("192.0.2.1", 1, 8, -slow, CollectFlowsTest.v5(1)),
                export("192.0.2.1", 2, 8, -slow, CollectFlowsTest.v5(2)),
                export("192.0.2.2", 0, 4, DAY, data),
                export("192.0.2.3", 0, 8, 0, CollectFlowsTest.v5(0)));
        collect();
        spool(export("192.0.2.2", 9, 4, DAY, Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4")))));

        assertThat(collect()
                        .sql("SELECT exporter, (epoch(ts) - %1$d)::BIGINT, (epoch(end_ts) - %1$d)::BIGINT,"
                                        .formatted(start)
                                + " coalesce(epoch(claimed_ts) - epoch(ts), -1)::BIGINT FROM flows ORDER BY 1, 2"))
                .containsExactly(
                        "192.0.2.1\t-4\t-3\t" + -slow,
                        "192.0.2.1\t-3\t-2\t" + -slow,
                        "192.0.2.1\t-2\t-1\t" + -slow,
                        "192.0.2.2\t0\t0\t" + DAY,
                        "192.0.2.3\t-4\t-3\t-1");
    }

    @Test
    void theSummaryNamesAnExporterWhoseClockDiffersFromTheCaptures() throws Exception {
        byte[] right = Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4")), Exports.set(256, Frames.i32(5)));
        Recording recording = new Recording();
        recording.ip(0, Frames.ip("192.0.2.1", "192.0.2.9", 17, Frames.udp(5000, 2055, right)));
        recording.ip(1, Frames.ip("192.0.2.2", "192.0.2.9", 17, Frames.udp(5000, 2055, Exports.later(-7200, right))));
        Path capture = Files.write(folder.resolve("exports.pcap"), recording.pcap());

        assertThat(run("ingest", "--as=flows", capture.toString()).expect(0).err())
                .contains("the clock of exporter 192.0.2.2 is 2 h behind")
                .doesNotContain("192.0.2.1");
        assertThat(run("sql", "SELECT notes FROM sources").expect(0).out()).doesNotContain("192.0.2");
    }

    @Test
    void aFollowedFileBeginsInTheStatedYearAndPassesNewYearAcrossARestart() throws Exception {
        String times = "SELECT strftime(ts, '%Y-%m-%d') FROM auth ORDER BY user_name";
        Path log = Files.writeString(
                folder.resolve("auth.log"),
                "Dec 31 23:59:00 web " + failure("a") + "\nJan  1 00:01:00 web " + failure("b") + "\n");
        String[] collect = {"collect", "--follow", log.toString(), "--roll", "1s", "--year", "2019"};
        try (RunningServer collector = new RunningServer(folder, collect)) {
            collector.awaitRows(times, "2019-12-31", "2020-01-01");
        }
        Files.writeString(log, "Feb 29 10:00:00 web " + failure("c") + "\n", StandardOpenOption.APPEND);
        try (RunningServer collector = new RunningServer(folder, collect)) {
            collector.awaitRows(times, "2019-12-31", "2020-01-01", "2020-02-29");
        }
    }

    @Test
    void recordsThatBreakADecoderAreSetAsideAndTheRestIsCommitted() throws Exception {
        byte[] frame = Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(1, 2, "a secret".getBytes(UTF_8)));
        try (Spool spool = openSpool()) {
            spool.drain(new Inbox(0));
            spool.endSegment();
            SpoolSegment committed = spool.waiting().get(0);
            spool.saveState(committed, Stream.of(new SpoolRecord.PendingRow("no such table", 0, 0, "")));
            spool.remove(committed);
        }
        spool(
                syslog("192.0.2.1", 0, classic(0, "web", "a")),
                // Its row, which no table takes, is written only when the roll ends.
                new SpoolRecord.CapturedFrame(Long.MIN_VALUE, "eth0", 101, frame.length, ByteBuffer.wrap(frame)),
                export("192.0.2.3", 0, 8, 0, CollectFlowsTest.v5(0)),
                syslog("192.0.2.1", 1, classic(1, "web", "b")));
        RunningServer collector = collect("--keep-evidence");

        assertThat(collector.sql("SELECT (SELECT count(*) FROM auth), count(*) FROM flows"))
                .containsExactly("2\t1");
        assertThat(collector.sql("SELECT (SELECT sum(skipped) FROM sources), sum(set_aside) FROM senders"))
                .containsExactly("2\t2");
        assertThat(collector.messages()).containsOnlyOnce("set aside").doesNotContain("delayed");
        try (Stream<Path> files = Files.list(folder.resolve("vault/_spool"))) {
            List<Path> kept =
                    files.filter(file -> file.toString().endsWith(".aside")).toList();
            assertThat(kept).hasSize(1);
            assertThat(Files.readString(kept.get(0), ISO_8859_1)).doesNotContain("a secret");
        }
    }

    private RunningServer collect(String... options) throws Exception {
        try (RunningServer collector = new RunningServer(
                folder,
                Stream.concat(Stream.of("collect", "--syslog", "0", "--no-totals"), Stream.of(options))
                        .toArray(String[]::new))) {
            collector.awaitMessage("listening").stop();
            return collector;
        }
    }

    private void spool(SpoolRecord... records) throws IOException {
        Inbox inbox = new Inbox(Long.MAX_VALUE);
        Stream.of(records).forEach(inbox::offer);
        try (Spool spool = openSpool()) {
            spool.drain(inbox);
        }
    }

    private Spool openSpool() throws IOException {
        Vault vault = Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        return new Spool(folder.resolve("vault/_spool"), vault.keys(), warning -> {});
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }

    private SpoolRecord syslog(String sender, long second, String message) {
        return new SpoolRecord.SyslogMessage(
                nanosAt(second), IpAddress.parse(sender).orElseThrow(), 5000, ByteBuffer.wrap(message.getBytes(UTF_8)));
    }

    private SpoolRecord export(String sender, long second, int timeOffset, long clockOffset, byte[] datagram) {
        ByteBuffer bytes = ByteBuffer.wrap(datagram).putInt(timeOffset, (int) (start + second + clockOffset));
        return new SpoolRecord.FlowDatagram(
                nanosAt(second), IpAddress.parse(sender).orElseThrow(), 5000, 0, bytes);
    }

    private long nanosAt(long second) {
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
