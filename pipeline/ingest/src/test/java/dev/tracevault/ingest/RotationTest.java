package dev.tracevault.ingest;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Logs are rotated in the middle of an ingest. Each line has its own user name, so that loss and doubling both show. */
class RotationTest {
    /** Enough for several reads. */
    private static final int LONG_LOG_LINES = 6000;

    enum Way {
        RENAME,
        COMPRESS,
        COPYTRUNCATE
    }

    enum Moment {
        AFTER_RECOGNITION,
        WHILE_DECODING
    }

    @TempDir
    Path folder;

    private Path log;
    private int written;
    private int rotations;

    @BeforeEach
    void makeLogFolder() throws IOException {
        log = Files.createDirectory(folder.resolve("logs")).resolve("auth.log");
    }

    @ParameterizedTest
    @EnumSource
    void theFileThatWasOpenedIsTheOneThatIsStored(Way way) throws IOException {
        for (Moment moment : Moment.values()) {
            append(log, LONG_LOG_LINES);
            int before = written;

            IngestSummary summary = ingest(List.of(log.toString()), moment, () -> rotate(way, LONG_LOG_LINES + 1));

            assertThat(summary.anyProblem()).as("%s", summary).isFalse();
            assertStored(before);
        }
        ingestAll();
        assertStored(written);
    }

    @ParameterizedTest
    @EnumSource
    void aFileThatIsTruncatedWithoutACopyIsReportedAndLeavesNoRows(Moment moment) throws IOException {
        append(log.resolveSibling("secure"), 5);
        append(log, LONG_LOG_LINES);
        AtomicBoolean isTruncated = new AtomicBoolean();

        IngestSummary summary = ingest(List.of(log.getParent().toString()), moment, () -> {
            isTruncated.set(true);
            unchecked(() -> append(Files.writeString(log, ""), LONG_LOG_LINES + 1));
        });

        assertThat(isTruncated).isTrue();
        assertThat(summary.inputs().get(1).problems())
                .singleElement()
                .asString()
                .contains("truncated");
        assertStored(5);
    }

    @Test
    void filesThatCannotAllStayOpenAreFoundUnderTheirNewNames() throws IOException {
        for (rotations = 0; rotations < 200; rotations++) {
            append(rotated(200 - rotations, ""), 2);
        }
        append(log, 2);
        int before = written;

        IngestSummary summary = ingest(names(), Moment.AFTER_RECOGNITION, () -> rotate(Way.RENAME, 2));

        assertThat(summary.anyProblem()).as("%s", summary).isFalse();
        assertStored(before);
    }

    @Test
    @Tag("slow")
    void fiftyRoundsLoseAndDoubleNothing() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 50; round++) {
            append(log, 1 + random.nextInt(round % 10 == 0 ? LONG_LOG_LINES : 100));
            Way way = Way.values()[random.nextInt(Way.values().length)];
            int fresh = 1 + random.nextInt(200);
            boolean fails = random.nextInt(5) == 0;
            int before = written;
            try {
                ingest(names(), Moment.values()[random.nextInt(2)], () -> {
                    rotate(way, fresh);
                    if (fails) {
                        throw new UnsupportedOperationException();
                    }
                });
                assertStored(before);
            } catch (UnsupportedOperationException stopped) {
                assertThat(fails).isTrue();
            }
        }
        ingestAll();
        assertThat(rotations).isEqualTo(50);
        assertStored(written);
    }

    private IngestSummary ingest(List<String> paths, Moment moment, Runnable meanwhile) {
        AtomicBoolean hasRun = new AtomicBoolean();
        Runnable once = () -> {
            if (!hasRun.getAndSet(true)) {
                meanwhile.run();
            }
        };
        Ingest ingest = new Ingest(
                () -> {
                    if (moment == Moment.AFTER_RECOGNITION) {
                        once.run();
                    }
                    return vault();
                },
                new IngestOptions(DecodingOptions.DEFAULTS, null, 2),
                (done, total) -> once.run());
        return ingest.run(paths, InputStream.nullInputStream());
    }

    private void ingestAll() {
        assertThat(ingest(List.of(log + "*"), Moment.WHILE_DECODING, () -> {}).anyProblem())
                .isFalse();
    }

    /** What a shell makes of {@code auth.log*}. */
    private List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(log.getParent())) {
            return files.map(Path::toString).sorted().toList();
        }
    }

    /** As logrotate does it. The new log then gets some lines. */
    private void rotate(Way way, int freshLines) {
        unchecked(() -> {
            for (int number = rotations++; number > 0; number--) {
                String suffix = Files.exists(rotated(number, "")) ? "" : ".gz";
                Files.move(rotated(number, suffix), rotated(number + 1, suffix));
            }
            switch (way) {
                case RENAME -> Files.move(log, rotated(1, ""));
                case COMPRESS -> {
                    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(rotated(1, ".gz")))) {
                        Files.copy(log, out);
                    }
                    Files.delete(log);
                }
                case COPYTRUNCATE -> {
                    Files.copy(log, rotated(1, ""));
                    Files.writeString(log, "");
                }
            }
            append(log, freshLines);
        });
    }

    private Path rotated(int number, String suffix) {
        return Path.of(log + "." + number + suffix);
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

    private void assertStored(int lines) {
        Vault vault = vault();
        List<String> users = new ArrayList<>();
        vault.forEachRow(
                vault.snapshot().files(Auth.TABLE),
                List.of(Auth.USER_NAME),
                row -> users.add(row.getText(Auth.USER_NAME)));
        assertThat(users.stream()
                        .mapToInt(user -> Integer.parseInt(user.substring(1)))
                        .sorted()
                        .toArray())
                .isEqualTo(IntStream.range(0, lines).toArray());
    }

    private Vault vault() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private interface FileWork {
        void run() throws IOException;
    }

    private static void unchecked(FileWork work) {
        try {
            work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
