package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code collect --follow} across rotation. */
class CollectFollowTest {
    @TempDir
    Path folder;

    private RotatingLog log;

    @BeforeEach
    void makeLog() throws IOException {
        log = new RotatingLog(folder.resolve("auth.log"));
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
        follow().stop();
        writeAndRotate(copyTruncate);
        try (RunningServer collector = follow()) {
            writeAndRotate(copyTruncate);
            collector.stop();
        }
        RunningServer last = follow();
        last.stop();

        assertStored(last, log.users.subList(fromBeforeTheFirstStart, log.users.size()), 0);
    }

    /** A session counts as a login of its own unless it is read after the line that accepted it. */
    @Test
    void datedFilesInEveryCompressionAreReadInOrderFromAnEmptyLog() throws Exception {
        follow().stop();
        List<String> extensions = List.of("xz", "zst", "bz2", "gz");
        String start = "2026-01-01T10:00:00+00:00 web sshd[%d]: ";
        for (int day = extensions.size(); day >= 1; day--) {
            String session =
                    start.formatted(day - 1) + "pam_unix(sshd:session): session opened for user u by (uid=0)\n";
            String accepted = start.formatted(day) + "Accepted password for u from 192.0.2.7 port " + day + " ssh2";
            RotatingLog.compress(
                    Files.writeString(log.sibling("-2026010" + day), (day > 1 ? session : "") + accepted),
                    extensions.get(day - 1));
        }
        Files.writeString(log.sibling("-of-another-host"), CollectLogsTest.line("stranger"));
        RunningServer collector = follow();
        collector.stop();

        assertThat(collector.sql("SELECT user_name, method, count(*) FROM auth GROUP BY ALL"))
                .containsExactly("u\tpassword\t4");
    }

    @Test
    @Tag("slow")
    void aProgramMayGoOnWritingToARenamedFileAndToADeletedOne() throws Exception {
        log.write(20);
        try (RunningServer collector = follow("--roll", "1s");
                OutputStream writer = Files.newOutputStream(log.file, StandardOpenOption.APPEND)) {
            awaitAll(collector);
            for (int rotation = 0; rotation < 2; rotation++) {
                log.rotate(false);
                log.write(20);
                awaitAll(collector);
                writer.write(log.nextLines(20).getBytes(UTF_8));
            }
            collector.stop();

            assertStored(collector, log.users, 0);
        }
    }

    @Test
    @Tag("slow")
    void aCopyThatIsShortAndALogThatBeginsLikeAnotherAreToldApart() throws Exception {
        String banner = "2026-01-01T10:00:00+00:00 web logger: a new log begins\n".repeat(30);
        Files.writeString(log.file, log.nextLines(2));
        Files.copy(log.file, folder.resolve("copy"));
        log.write(20);
        follow().stop();
        Files.move(folder.resolve("copy"), log.sibling(".2"));
        Files.writeString(log.sibling(".1"), banner + log.nextLines(20));
        Files.writeString(log.file, banner + log.nextLines(30));
        RunningServer collector = follow();
        collector.stop();

        assertStored(collector, log.users, 0);
    }

    @Test
    void aFileThatIsGoneIsReportedOnceAndTheLaterOnesAreRead() throws Exception {
        log.write(20);
        follow().stop();
        log.rotate(false);
        log.write(20);
        log.rotate(false);
        Files.delete(log.sibling(".2.gz"));
        RunningServer collector = follow();
        collector.stop();
        follow().stop();

        assertThat(collector.messages()).containsOnlyOnce("rotated away");
        assertStored(collector, log.users, 1);
    }

    private void writeAndRotate(boolean copyTruncate) throws IOException {
        for (int lines : List.of(200, 3, 200)) {
            log.write(lines);
            log.rotate(copyTruncate);
        }
        log.write(50);
    }

    private RunningServer follow(String... options) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("collect", "--no-totals", "--follow", log.file.toString()));
        arguments.addAll(List.of(options));
        return new RunningServer(folder, arguments.toArray(String[]::new)).awaitMessage("listening");
    }

    private void awaitAll(RunningServer collector) throws Exception {
        collector.awaitRows("SELECT count(*) FROM auth", Integer.toString(log.users.size()));
    }

    private static void assertStored(RunningServer collector, List<String> users, int gaps) {
        List<String> stored = collector.sql("SELECT user_name FROM auth");
        assertThat(stored.size()).as("rows").isEqualTo(users.size());
        assertThat(stored).containsExactlyInAnyOrderElementsOf(users);
        assertThat(collector.sql("SELECT sum(attempts) FROM auth")).containsExactly(Integer.toString(users.size()));
        assertThat(collector.sql("SELECT sum(sequence_gaps) FROM senders")).containsExactly(Integer.toString(gaps));
    }
}
