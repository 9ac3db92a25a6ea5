package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.Digests;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.view.MissingRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DamagedLogTest {
    @TempDir
    Path home;

    private Layout layout;

    @BeforeEach
    void commitThreeTimes() {
        layout = new Layout(open().folder());
        for (int commit = 0; commit < 3; commit++) {
            Samples.commit(open(), commit * 10L, commit * 10L + 10);
        }
    }

    @ParameterizedTest
    @CsvSource({"1,true", "2,true", "3,true", "1,false", "2,false", "3,false"})
    void anEntryIsReadFromItsCopyAndRestoredExactly(int version, boolean isMissing) throws IOException {
        Path entry = layout.logEntry(version);
        byte[] whole = Files.readAllBytes(entry);
        Files.write(entry, Arrays.copyOf(whole, 100));
        if (isMissing) {
            Files.delete(entry);
        }
        Vault server = open();
        assertThat(Samples.numbers(server)).isEqualTo(Samples.range(0, 30));
        assertThat(notes(server)).singleElement().asString().contains(entry.toString(), "its copy is used");
        Samples.commit(open(), 30, 40);
        assertThat(problems()).singleElement().asString().contains(entry.toString());

        Samples.repair(open());
        assertThat(entry).hasBinaryContent(whole);
        assertThat(notes(server)).isEmpty();
        assertWhole(Samples.range(0, 40));
    }

    @Test
    void aDamagedCopyIsWrittenAgain() throws IOException {
        Files.writeString(layout.logEntryCopy(2), "junk");
        assertThat(notes(open())).isEmpty();
        assertThat(problems())
                .singleElement()
                .asString()
                .contains(layout.logEntryCopy(2).toString());
        Samples.repair(open());
        assertThat(layout.logEntryCopy(2)).hasSameBinaryContentAs(layout.logEntry(2));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theRowsOfALostEntryAreLeftOutAndItsFilesAreNeverAdopted(int version) throws IOException {
        Vault collector = open();
        DataFile file = collector.snapshot().files(TABLE).get(version - 1);
        byte[] backup = Files.readAllBytes(layout.logEntry(version));
        lose(version);
        long[] rest = LongStream.range(0, 30)
                .filter(number -> number / 10 != version - 1)
                .toArray();
        assertThat(Samples.numbers(open())).isEqualTo(rest);
        assertThat(MissingRows.isPartial(notes(open()))).isTrue();
        assertThatThrownBy(() -> open().begin(null)).hasMessageContaining("tracevault repair");
        assertThatThrownBy(() -> open().keyChanges().rotate(List.of())).hasMessageContaining("tracevault repair");

        assertThat(Samples.repair(open()).unlisted()).containsExactly(layout.placed(file));
        assertThat(layout.unlisted(layout.placed(file))).exists();
        assertWhole(rest);
        // A process that had read the entry must agree with the others, as must a reader after it has come back.
        assertThat(Samples.numbers(collector)).isEqualTo(rest);
        Files.write(layout.logEntry(version), backup);
        assertWhole(rest);
        Samples.commit(collector, version * 10L - 10, version * 10L);
        assertWhole(Samples.range(0, 30));
    }

    @Test
    void aLostEntryThatIsRestoredBeforeTheRepairLosesNothing() throws IOException {
        DataFile file = open().snapshot().files(TABLE).get(2);
        byte[] backup = Files.readAllBytes(layout.logEntry(3));
        // Its writer died before it moved its file into place.
        Files.move(layout.placed(file), layout.staged(file));
        lose(3);
        Vault server = open();
        server.beginRepair().close();
        assertThat(layout.staged(file)).exists();

        Files.write(layout.logEntry(3), backup);
        assertThat(notes(server)).isEmpty();
        server.begin(null).close();
        assertWhole(Samples.range(0, 30));
    }

    @Test
    void aLostCompactionIsUndoneFromTheRetiredFiles() throws IOException {
        merge();
        lose(4);
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(0, 30));
        assertThat(Samples.repair(open()).restored()).hasSize(3);
        assertWhole(Samples.range(0, 30));
    }

    @Test
    void rowsThatALaterCompactionCarriesDoNotCountTwice() throws IOException {
        merge();
        Samples.commit(open(), 30, 40);
        merge();
        lose(4);
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(0, 40));
        assertThat(Samples.repair(open()).restored()).isEmpty();
        assertWhole(Samples.range(0, 40));
    }

    @Test
    void forgottenRowsDoNotComeBack() throws IOException {
        DataFile file = open().snapshot().files(TABLE).get(0);
        byte[] backup = Files.readAllBytes(layout.placed(file));
        open().untilCommitted(transaction -> {
            transaction.correction().begin();
            return transaction.delete(Deletion.ofWholeFiles(TABLE, List.of(file)));
        });
        lose(4);
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(10, 30));
        Samples.repair(open());
        Files.write(layout.placed(file), backup);
        Samples.repair(open());
        assertWhole(Samples.range(10, 30));
    }

    @Test
    void aLostRotationKeepsItsKeysButAnOlderManifestIsRefused() throws IOException {
        byte[] first = Files.readAllBytes(layout.manifest());
        open().keyChanges().rotate(List.of());
        open().keyChanges().rotate(List.of());
        byte[] newest = Files.readAllBytes(layout.manifest());
        lose(5);
        Files.write(layout.manifest(), first);
        assertThatThrownBy(() -> open().snapshot()).hasMessageContaining("it is an old copy");

        Files.write(layout.manifest(), newest);
        Samples.repair(open());
        assertThat(open().snapshot().manifestDigest()).isEqualTo(Digests.sha256Hex(newest));
        assertWhole(Samples.range(0, 30));
    }

    @Test
    void junkInTheNewestPlaceDoesNotExcuseALogThatIsCutBack() throws IOException {
        lose(3);
        lose(2);
        Files.delete(layout.logEntry(2));
        assertThatThrownBy(() -> open().snapshot()).hasMessageContainingAll("3.json is damaged", "2.json is missing");
    }

    @Test
    void aCheckpointCoversALostEntryOnlyWhileItIsIntact() throws IOException {
        Vault writer = open();
        while (writer.snapshot().version() < 100) {
            writer.untilCommitted(transaction -> {
                transaction.mark("work", transaction.base().version());
                return true;
            });
        }
        lose(2);
        lose(100);
        Files.delete(layout.logEntry(100));
        assertThat(Samples.numbers(open())).isEqualTo(Samples.range(0, 30));
        assertThat(problems()).hasSize(2).allMatch(problem -> problem.contains("a checkpoint is used"));
        Samples.repair(open());
        assertWhole(Samples.range(0, 30));
        assertThat(notes(open())).isEmpty();

        Files.writeString(layout.checkpoint(100), "junk");
        assertThat(notes(open())).hasSize(3).anyMatch(note -> note.contains("2.json is damaged"));
        Samples.repair(open());
        assertWhole(LongStream.concat(LongStream.range(0, 10), LongStream.range(20, 30))
                .toArray());
    }

    private void merge() {
        Vault vault = open();
        vault.untilCommitted(transaction -> {
            transaction.retireRemovedFiles();
            return new Rewrite(TABLE, null, transaction.base().files(TABLE)).run(vault, transaction, row -> true);
        });
    }

    /** Damages an entry that has no copy, as in a vault that an earlier release wrote. */
    private void lose(long version) throws IOException {
        Files.delete(layout.logEntryCopy(version));
        Files.writeString(layout.logEntry(version), "{");
    }

    private void assertWhole(long[] numbers) {
        assertThat(Samples.numbers(open())).isEqualTo(numbers);
        assertThat(problems()).isEmpty();
    }

    private static List<String> notes(Vault vault) {
        return new MissingRows(vault.snapshot()).notes();
    }

    private List<String> problems() {
        return open().verify((done, total) -> {}).problems();
    }

    private Vault open() {
        return Samples.vault(home);
    }
}
