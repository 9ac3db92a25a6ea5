package dev.tracevault.collector;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.Ingest;
import dev.tracevault.ingest.Progress;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.DecodingOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A followed log's lines count once, although they are ingested or read again. */
class FollowKnownLinesTest {
    private final long startSecond = Instant.now().getEpochSecond() - 20;

    @TempDir
    Path folder;

    private Path log;
    private CollectorHarness collector;

    @BeforeEach
    void makeCollector() {
        log = folder.resolve("auth.log");
        collector = new CollectorHarness(folder);
        collector.followed = List.of(log);
    }

    @AfterEach
    void stopCollector() throws IOException {
        collector.stop();
    }

    @Test
    void aFileIsIngestedThenFollowedThenIngested() throws Exception {
        Files.writeString(log, guesses(0, 5));
        ingest();
        Files.writeString(log, guesses(5, 10), APPEND);
        collector.startAndStop();
        Files.writeString(log, guesses(10, 15), APPEND);
        ingest();
        Files.writeString(log, guesses(15, 16), APPEND);
        ingest();
        collector.startAndStop();

        assertThat(attempts()).containsExactly("16");
    }

    @Test
    void anEditedLogAddsOnlyItsNewLines() throws Exception {
        Files.writeString(log, guesses(0, 10));
        collector.startAndStop();
        Files.writeString(log, guesses(2, 12));
        collector.startAndStop();

        assertThat(attempts()).containsExactly("12");
    }

    @Test
    void identicalLinesAllCountAcrossRollsAndARotation() throws Exception {
        Files.writeString(log, guesses(0, 5));
        collector.startAndStop();
        Files.writeString(log, guesses(4, 5), APPEND);
        Files.move(log, folder.resolve("auth.log.1"));
        Files.writeString(log, guesses(4, 8));
        collector.startAndStop();

        assertThat(attempts()).containsExactly("10");
    }

    private List<String> attempts() throws IOException {
        return collector.sql("SELECT sum(attempts) FROM auth");
    }

    private void ingest() {
        new Ingest(collector::vault, new IngestOptions(DecodingOptions.DEFAULTS, null, 1), Progress.NONE)
                .run(List.of(log.toString()), InputStream.nullInputStream());
    }

    private String guesses(int first, int end) {
        return IntStream.range(first, end)
                .mapToObj(guess -> "%s gate sshd[%2$d]: Failed password for u%2$d from 192.0.2.1 port 22 ssh2\n"
                        .formatted(Instant.ofEpochSecond(startSecond + guess), guess))
                .collect(joining());
    }
}
