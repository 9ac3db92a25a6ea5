package dev.tracevault.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.filesystem.Places;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.model.RowWriter;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.RemoteStore;
import dev.tracevault.vault.log.LogFault;
import dev.tracevault.vault.log.Manifest;
import dev.tracevault.vault.log.StagingLease;
import dev.tracevault.vault.write.TaskWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a vault must do on every remote store. */
@Tag("slow")
@Timeout(300)
abstract class RemoteVaultContract {
    @TempDir
    Path home;

    Path folder;

    /** An address under which nothing exists yet. */
    abstract String newPlace() throws Exception;

    @BeforeEach
    void choosePlace() throws Exception {
        folder = Places.of(newPlace() + "/vault");
        HadoopSettings.get().unset(StagingLease.EXPIRY_SETTING);
    }

    @Test
    void racingWritersAllCommitAndReadersSeeOnlyWholeCommits() throws Exception {
        List<Callable<Object>> work = new ArrayList<>();
        for (long writer = 0; writer < 3; writer++) {
            long first = writer * 20;
            work.add(Executors.callable(() -> {
                Vault vault = open();
                Samples.commit(vault, first, first + 10);
                assertThat(Samples.numbers(vault).length % 10).isZero();
                Samples.commit(vault, first + 10, first + 20);
            }));
        }
        work.add(Executors.callable(() -> {
            open().keyChanges().rotate(List.of("addresses"));
        }));
        work.add(work.get(3));

        ExecutorService threads = Executors.newCachedThreadPool();
        for (Future<Object> outcome : threads.invokeAll(work)) {
            outcome.get();
        }
        threads.shutdown();

        assertThat(open().snapshot().version()).isEqualTo(8);
        assertThat(Manifest.read(layout()).digest()).isEqualTo(open().snapshot().manifestDigest());
        assertSettledWith(0, 60);
    }

    @Test
    void anEntryIsNeverOverwritten() {
        Layout layout = layout();
        layout.store().createFolders(List.of(layout.log()));

        assertThat(layout.store().publish(layout.logEntry(1), folder.resolve("a"), new byte[] {1}))
                .isTrue();
        assertThat(layout.store().publish(layout.logEntry(1), folder.resolve("b"), new byte[] {2}))
                .isFalse();

        assertThat(layout.store().readIfPresent(layout.logEntry(1)).orElseThrow())
                .containsExactly(1);
    }

    @Test
    void aWriterWithinItsExpiryIsLeftAlone() {
        try (Transaction slow = open().begin(null)) {
            stage(slow, 0, 10);
            Samples.commit(open(), 10, 20);
            Samples.commit(slow);
        }

        assertThat(open().snapshot().version()).isEqualTo(2);
        assertSettledWith(0, 20);
    }

    @Test
    void aLivingWriterKeepsGivingSignsOfLife() throws Exception {
        HadoopSettings.get().set(StagingLease.EXPIRY_SETTING, "1m");
        try (Transaction transaction = open().begin(null)) {
            Set<Object> beats = new HashSet<>();
            while (beats.size() < 2) {
                Optional.ofNullable(RemoteStore.attributesIn(layout().staging()).get(transaction.stagingId() + ".beat"))
                        .ifPresent(beat -> beats.add(beat.lastModifiedTime()));
                Thread.sleep(200);
            }
        }

        assertThat(staged()).isEmpty();
    }

    @Test
    void aWriterThatWasTakenForDeadCommitsNothing() {
        try (Transaction silent = open().begin(null)) {
            stage(silent, 100, 110);

            takeOver();
            assertThat(staged()).isEmpty();

            assertThatThrownBy(() -> Samples.commit(silent)).hasMessageContaining("took this one for dead");
        }

        Samples.commit(open(), 0, 10);
        assertSettledWith(0, 10);
    }

    @Test
    void theMovesOfADeadWriterAreFinishedUnderAReader() throws IOException {
        Vault vault = open();
        Samples.commit(vault, 0, 10);
        Samples.commit(vault, 10, 20);
        List<DataFile> files = vault.snapshot().files(Samples.TABLE);
        Layout layout = layout();
        byte[] content = Files.readAllBytes(layout.placed(files.get(0)));
        // One writer died before moving its file, and another between S3's copy and delete.
        Files.move(layout.placed(files.get(0)), layout.staged(files.get(0)));
        Files.write(layout.staged(files.get(1)), Files.readAllBytes(layout.placed(files.get(1))));
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(0, 20));

        try (RandomInput reader = DataFileOpener.openStaged(layout, files.get(0))) {
            takeOver();
            assertThat(reader.read(0, content.length)).isEqualTo(content);
        }

        assertSettledWith(0, 20);
    }

    @Test
    void aRotationWhoseWriterDiedIsReadAndThenFinished() throws IOException {
        Samples.commit(open(), 0, 10);
        Path manifest = layout().manifest();
        byte[] before = Files.readAllBytes(manifest);
        open().keyChanges().rotate(List.of());
        Samples.commit(open(), 10, 20);
        byte[] after = Files.readAllBytes(manifest);
        Files.write(layout().staging().resolve("f".repeat(32) + "-0.vault.json"), after);
        Files.write(manifest, before);
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(0, 20));

        takeOver();

        assertThat(Files.readAllBytes(manifest)).isEqualTo(after);
        assertSettledWith(0, 20);
    }

    @Test
    void removedFilesAreDeleted() {
        Vault vault = open();
        Samples.commit(vault, 100, 110);
        Path old = layout().placed(vault.snapshot().files(Samples.TABLE).get(0));

        try (Transaction transaction = vault.begin(null)) {
            transaction.remove(transaction.base().files(Samples.TABLE));
            Samples.fill(transaction, 0, 10);
            Samples.commit(transaction);
        }

        assertThat(Files.exists(old)).isFalse();
        assertSettledWith(0, 10);
    }

    @Test
    void tamperingIsFound() throws IOException {
        Samples.commit(open(), 0, 10);
        Path file = layout().placed(open().snapshot().files(Samples.TABLE).get(0));
        Path planted = Files.write(file.resolveSibling("planted.orc"), new byte[1]);
        flipABit(file);

        assertThatThrownBy(() -> Samples.numbers(open()))
                .hasMessageContainingAll(file.toString(), "not those that were committed");
        assertThat(open().verify((done, total) -> {}).problems())
                .satisfiesExactly(
                        problem -> assertThat(problem).contains(file.toString()),
                        problem -> assertThat(problem).startsWith(planted + " is in no commit"));

        flipABit(layout().logEntry(1));
        assertThat(open().snapshot().logDamage().faults())
                .extracting(LogFault::file)
                .containsExactly(layout().logEntry(1));
    }

    @Test
    void repairMendsTheLogSetsAFileAsideAndTakesItBack() throws IOException {
        Samples.commit(open(), 0, 10);
        Samples.commit(open(), 10, 20);
        Path file = layout().placed(open().snapshot().files(Samples.TABLE).get(0));
        byte[] backup = Files.readAllBytes(file);
        flipABit(file);
        flipABit(layout().logEntry(2));
        Samples.repair(open());
        assertSettledWith(10, 20);

        Files.write(file, backup);
        Samples.repair(open());
        assertSettledWith(0, 20);
    }

    Vault open() {
        return Vault.openOrCreate(folder, Samples.keystore(home));
    }

    Layout layout() {
        return new Layout(folder);
    }

    List<String> staged() {
        return Layout.namesIn(layout().staging());
    }

    /** Writes a whole file as a task on a cluster would. */
    void stage(Transaction transaction, long from, long to) {
        try (TaskWriter task = open().grantWriting().write(transaction.stagingId(), null)) {
            RowWriter writer = task.newSink().writer(Samples.TABLE);
            LongStream.range(from, to).forEach(number -> Samples.write(writer, Samples.NEW_YEAR_MICROS, number));
            transaction.adopt(task.finish());
        }
    }

    /** Runs a writer that treats every other writer as dead. */
    void takeOver() {
        Configuration settings = HadoopSettings.get();
        settings.set(StagingLease.EXPIRY_SETTING, "0s");
        try {
            open().begin(null).close();
        } finally {
            settings.unset(StagingLease.EXPIRY_SETTING);
        }
    }

    void assertSettledWith(long from, long to) {
        assertThat(staged()).isEmpty();
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(from, to));
        assertThat(open().verify((done, total) -> {}).problems()).isEmpty();
    }

    private static void flipABit(Path file) throws IOException {
        byte[] content = Files.readAllBytes(file);
        content[content.length / 2] ^= 1;
        Files.write(file, content);
    }
}
