package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.AuthLines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logs whose records have their own times, and may stand under header lines. */
class CollectRecordsTest {
    @TempDir
    Path folder;

    @Test
    void eachFileKeepsItsHeadingAcrossRestartsAndRotation() throws Exception {
        Path notices = Files.writeString(folder.resolve("notice.log"), "#fields\tts\tnote\tmsg\n1741507201\tA\ta\n");
        Path logins = Files.writeString(folder.resolve("auth.log"), AuthLines.failedLogin("ann"));
        try (CollectorHarness collector = new CollectorHarness(folder)) {
            collector.followed = List.of(notices, logins);
            collector.startAndStop();

            Path rotated = Files.move(notices, folder.resolve("notice.log.1"));
            Files.writeString(notices, "#fields\tts\tmsg\tnote\n1741507202\tb\tB\n");
            Files.writeString(logins, AuthLines.failedLogin("bob"), APPEND);
            collector.startAndStop();

            Files.writeString(rotated, "1741507203\tC\tc\n", APPEND);
            Files.writeString(notices, "1741507204\td\tD\n", APPEND);
            collector.startAndStop();

            assertThat(collector.sql("SELECT signature || message FROM alerts ORDER BY ts"))
                    .containsExactly("Aa", "Bb", "Cc", "Dd");
            assertThat(collector.sql("SELECT user_name FROM auth ORDER BY ALL")).containsExactly("ann", "bob");
        }
    }

    @Test
    void recordsOverSyslogKeepTheirTimesAndLeaveOtherMessagesAlone() throws Exception {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        long logged = now.getEpochSecond() - 7200;
        String record = "{\"ts\":%d,\"note\":\"A\",\"unknown\":\"%s\"}";
        try (CollectorHarness collector = new CollectorHarness(folder)) {
            collector.spoolSyslog("192.0.2.8", now.toEpochMilli() * 1_000_000, "<38>#fields\tts\tnote".getBytes(UTF_8));
            for (int second = 0; second < 100; second++) {
                collector.spoolSyslog(
                        "192.0.2.9",
                        now.plusSeconds(second).toEpochMilli() * 1_000_000,
                        ("<38>" + record.formatted(logged + second, "")).getBytes(UTF_8));
            }
            collector.spoolSyslog(
                    "192.0.2.7",
                    now.toEpochMilli() * 1_000_000,
                    ("<38>" + now + " gate zeek: " + record.formatted(logged, "x".repeat(100_000))).getBytes(UTF_8));
            collector.startAndStop();

            assertThat(collector.sql("SELECT count(*), epoch(min(ts))::BIGINT, epoch(max(ts))::BIGINT FROM alerts"))
                    .containsExactly("101\t" + logged + "\t" + (logged + 99));
            assertThat(collector.sql("SELECT count(*) FROM senders WHERE clock_offset_seconds <> 0"))
                    .containsExactly("0");
        }
    }
}
