package dev.tracevault.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real ingests of rotated logs: killed, and short of file descriptors. */
@Tag("slow")
class RotationProcessesTest {
    private static final String INGEST = "exec tracevault ingest logs/auth.log*";
    private static final int ROUNDS = 8;

    @TempDir
    Path folder;

    private Processes shell;
    private Path log;
    private int written;
    private int rotations;

    @BeforeEach
    void makeLogFolder() throws IOException {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        log = Files.createDirectory(folder.resolve("logs")).resolve("auth.log");
    }

    @Test
    void rotationsAndKillsLoseAndDoubleNothing() throws Exception {
        append(log, 500);
        long startNanos = System.nanoTime();
        shell.run(INGEST).expect(0);
        long runNanos = System.nanoTime() - startNanos;
        Random random = new Random(1);
        for (int round = 0; round < ROUNDS; round++) {
            append(log, 500);
            Process ingest = shell.start(INGEST).process();
            // Several rotations in each run, so that some fall between its first look at a file and its last.
            for (int left = round % 2 == 0 ? 12 : 6 + random.nextInt(6); left > 0; left--) {
                ingest.waitFor(runNanos / 12, TimeUnit.NANOSECONDS);
                rotate(random.nextBoolean());
            }
            if (round % 2 == 1) {
                ingest.destroyForcibly();
            }
            ingest.waitFor();
        }
        shell.run(INGEST);

        assertEachLineIsStoredOnce();
    }

    @Test
    void thereMayBeMoreInputsThanFileDescriptors() throws Exception {
        for (int number = 1500; number > 0; number--) {
            append(Path.of(log + "." + number), 1);
        }

        shell.run("ulimit -n 1024; " + INGEST).expect(0);

        assertEachLineIsStoredOnce();
    }

    private void rotate(boolean byCopy) throws IOException {
        for (int number = rotations++; number > 0; number--) {
            Files.move(Path.of(log + "." + number), Path.of(log + "." + (number + 1)));
        }
        if (byCopy) {
            Files.copy(log, Path.of(log + ".1"));
            Files.writeString(log, "");
        } else {
            Files.move(log, Path.of(log + ".1"));
        }
        append(log, 100);
    }

    private void append(Path file, int lines) throws IOException {
        Files.writeString(
                file,
                IntStream.range(written, written + lines)
                        .mapToObj(line -> Instant.ofEpochSecond(1_740_000_000L + line) + " gate sshd[" + line
                                + "]: Failed password for u" + line + " from 192.0.2.1 port 22 ssh2\n")
                        .collect(joining()),
                CREATE,
                APPEND);
        written += lines;
    }

    private void assertEachLineIsStoredOnce() throws Exception {
        assertThat(shell.query("SELECT count(*), count(DISTINCT user_name) FROM auth"))
                .containsExactly(written + "\t" + written);
    }
}
