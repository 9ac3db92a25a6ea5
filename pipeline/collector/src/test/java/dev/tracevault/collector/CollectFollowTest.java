package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.format.LocalMachine;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.RotatingLog;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Following a log file while it is rotated. */
class CollectFollowTest {
    @TempDir
    Path folder;

    private RotatingLog log;
    private CollectorHarness collector;

    @BeforeEach
    void makeLogAndCollector() throws IOException {
        log = new RotatingLog(folder.resolve("auth.log"));
        collector = new CollectorHarness(folder);
        collector.followed = List.of(log.file);
    }

    @AfterEach
    void stopCollector() throws IOException {
        collector.stop();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itCatchesUpAfterSeveralRotationsWhetherStoppedOrRunning(boolean copyTruncate) throws Exception {
        for (int lines : List.of(200, 2)) {
            log.write(lines);
            log.rotate(copyTruncate);
        }
        int fromBeforeTheFirstStart = log.users.size();
        log.write(200);
        collector.startAndStop();
        writeAndRotate(copyTruncate);
        collector.start();
        writeAndRotate(copyTruncate);
        collector.stop();
        collector.startAndStop();

        assertStored(log.users.subList(fromBeforeTheFirstStart, log.users.size()), 0);
    }

    private record InTokyo(String name) implements LocalMachine {
        @Override
        public ZoneId zone() {
            return ZoneId.of("Asia/Tokyo");
        }
    }

    @Test
    void theMachinesOwnLogIsReadInItsZoneAcrossARestart() throws Exception {
        collector.machine = new InTokyo("web");
        collector.year = 2025;
        for (String time : List.of("Dec 31 23:00:00", "Jan  1 12:00:00")) {
            Files.writeString(
                    log.file,
                    time + " web sshd[1]: Failed password for u from 192.0.2.7 port 1 ssh2\n",
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
            collector.startAndStop();
        }

        assertThat(collector.sql("SELECT ts::TEXT FROM auth ORDER BY ts"))
                .containsExactly("2025-12-31 14:00:00", "2026-01-01 03:00:00");
    }

    /** A session counts as a login of its own unless it is read after the line that accepted it. */
    @Test
    void datedFilesInEveryCompressionAreReadInOrderFromAnEmptyLog() throws Exception {
        collector.startAndStop();
        List<String> extensions = List.of("xz", "zst", "bz2", "gz");
        String start = "2026-01-01T10:00:00+00:00 web sshd[%d]: ";
        for (int day = extensions.size(); day >= 1; day--) {
            String session =
                    start.formatted(day - 1) + "pam_unix(sshd:session): session opened for user u by (uid=0)\n";
            String accepted = start.formatted(day) + "Accepted password for u from 192.0.2.7 port " + day + " ssh2";
            compress(
                    Files.writeString(log.sibling("-2026010" + day), (day > 1 ? session : "") + accepted),
                    extensions.get(day - 1));
        }
        Files.writeString(log.sibling("-of-another-host"), AuthLines.failedLogin("stranger"));
        collector.startAndStop();

        assertThat(collector.sql("SELECT user_name, method, count(*) FROM auth GROUP BY ALL"))
                .containsExactly("u\tpassword\t4");
    }

    @Test
    @Tag("slow")
    void aProgramMayGoOnWritingToARenamedFileAndToADeletedOne() throws Exception {
        log.write(20);
        collector.roll = Duration.ofSeconds(1);
        collector.start();
        try (OutputStream writer = Files.newOutputStream(log.file, StandardOpenOption.APPEND)) {
            awaitAll();
            for (int rotation = 0; rotation < 2; rotation++) {
                log.rotate(false);
                log.write(20);
                awaitAll();
                writer.write(log.nextLines(20).getBytes(UTF_8));
            }
            collector.stop();

            assertStored(log.users, 0);
        }
    }

    @Test
    @Tag("slow")
    void aCopyThatIsShortAndALogThatBeginsLikeAnotherAreToldApart() throws Exception {
        String banner = "2026-01-01T10:00:00+00:00 web logger: a new log begins\n".repeat(30);
        Files.writeString(log.file, log.nextLines(2));
        Files.copy(log.file, folder.resolve("copy"));
        log.write(20);
        collector.startAndStop();
        Files.move(folder.resolve("copy"), log.sibling(".2"));
        Files.writeString(log.sibling(".1"), banner + log.nextLines(20));
        Files.writeString(log.file, banner + log.nextLines(30));
        collector.startAndStop();

        assertStored(log.users, 0);
    }

    @Test
    void aFileThatIsGoneIsReportedOnceAndTheLaterOnesAreRead() throws Exception {
        log.write(20);
        collector.startAndStop();
        log.rotate(false);
        log.write(20);
        log.rotate(false);
        Files.delete(log.sibling(".2.gz"));
        collector.startAndStop();
        collector.startAndStop();

        assertThat(collector.messages()).containsOnlyOnce("rotated away");
        assertStored(log.users, 1);
    }

    private void writeAndRotate(boolean copyTruncate) throws IOException {
        for (int lines : List.of(200, 3, 200)) {
            log.write(lines);
            log.rotate(copyTruncate);
        }
        log.write(50);
    }

    private void awaitAll() throws Exception {
        collector.awaitRows("SELECT count(*) FROM auth", Integer.toString(log.users.size()));
    }

    private void assertStored(List<String> users, int gaps) throws IOException {
        List<String> stored = collector.sql("SELECT user_name FROM auth");
        assertThat(stored.size()).as("rows").isEqualTo(users.size());
        assertThat(stored).containsExactlyInAnyOrderElementsOf(users);
        assertThat(collector.sql("SELECT sum(attempts) FROM auth")).containsExactly(Integer.toString(users.size()));
        assertThat(collector.sql("SELECT sum(sequence_gaps) FROM senders")).containsExactly(Integer.toString(gaps));
    }

    private static void compress(Path plain, String extension) throws IOException {
        String format =
                switch (extension) {
                    case "zst" -> "zstd";
                    case "bz2" -> "bzip2";
                    default -> extension;
                };
        try (OutputStream stored = Files.newOutputStream(Path.of(plain + "." + extension));
                OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, stored)) {
            Files.copy(plain, out);
        }
        Files.delete(plain);
    }
}
