package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.log.Change;
import dev.tracevault.vault.log.CommitLog;
import dev.tracevault.vault.log.Manifest;
import dev.tracevault.vault.policy.PolicyBuilder;
import dev.tracevault.vault.policy.PolicyHistory;
import dev.tracevault.vault.view.MissingRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is done to a vault's files, {@code verify} fails and names one of them. A full read fails too, or says that the log is damaged. */
final class TamperingTest {
    @TempDir
    Path home;

    private Path folder;
    private List<Path> files;

    @BeforeEach
    void fillVault() throws IOException {
        Vault vault = Samples.vault(home);
        Samples.commit(vault, 0, 10);
        vault.keyChanges().rotate(List.of());
        Samples.commit(vault, 10, 20);
        folder = vault.folder();
        // Without their copies, damaged entries are lost. DamagedLogTest has the copies.
        for (int version = 1; version <= 3; version++) {
            Files.delete(new Layout(folder).logEntryCopy(version));
        }
        files = Samples.filesUnder(folder);
        assertThat(files).hasSize(6);
        assertThat(problems()).isEmpty();
    }

    @Test
    void flippedBits() throws IOException {
        Random random = new Random(1);
        for (Path file : files) {
            byte[] whole = Files.readAllBytes(file);
            for (int at : IntStream.concat(IntStream.of(0, whole.length - 1), random.ints(40, 0, whole.length))
                    .toArray()) {
                byte[] flipped = whole.clone();
                flipped[at] ^= (byte) (1 << random.nextInt(8));
                Files.write(file, flipped);
                assertNoticed(file);
            }
            Files.write(file, whole);
        }
    }

    @Test
    void cutExtendedAndRemovedFiles() throws IOException {
        for (Path file : files) {
            byte[] whole = Files.readAllBytes(file);
            for (int length : new int[] {0, whole.length / 2, whole.length - 1, whole.length + 1}) {
                Files.write(file, Arrays.copyOf(whole, length));
                assertNoticed(file);
            }
            if (!file.equals(entry(3))) {
                Files.delete(file);
                assertNoticed(file);
            }
            Files.write(file, whole);
        }
    }

    @Test
    void oneFileInPlaceOfAnother() throws IOException {
        for (Path file : files) {
            byte[] whole = Files.readAllBytes(file);
            for (Path other : files) {
                if (!other.equals(file)) {
                    Files.copy(other, file, StandardCopyOption.REPLACE_EXISTING);
                    assertNoticed(file);
                }
            }
            Files.write(file, whole);
        }
    }

    @Test
    void anOlderManifest() throws IOException {
        byte[] old = Files.readAllBytes(folder.resolve("vault.json"));
        Samples.vault(home).keyChanges().rotate(List.of("raw"));
        Files.write(folder.resolve("vault.json"), old);

        assertNoticed(folder.resolve("vault.json"));
    }

    @Test
    void anEntrySignedBySomeoneElse() {
        Layout layout = new Layout(folder);
        CommitLog log = new CommitLog(layout, Manifest.read(layout));
        log.tryAppend(
                log.snapshot(),
                Change.NONE,
                log.manifest().digest(),
                SigningKey.generate(),
                () -> home.resolve("draft-" + UUID.randomUUID()));

        assertNoticed(entry(4));
    }

    @Test
    void theOwnersKeysUnderAnotherSignerAndPolicy() throws IOException {
        byte[] forged = Manifest.sign(
                new PolicyHistory(List.of(new PolicyBuilder().clear("addresses").build())),
                Manifest.read(new Layout(folder)).keys(),
                SigningKey.generate());
        Path elsewhere = Files.createDirectory(home.resolve("elsewhere"));

        for (Path place : List.of(folder, elsewhere)) {
            Files.write(place.resolve("vault.json"), forged);
            assertThatThrownBy(() -> Vault.open(place, Samples.keystore(home)))
                    .hasMessageContainingAll(place + "/vault.json", "forged");
        }
    }

    @Test
    void filesThatOnlyOtherProgramsWouldRead() throws IOException {
        Path placed = files.get(3);
        Files.copy(placed, folder.resolve("_staging").resolve(placed.getFileName()));
        Files.write(placed, new byte[(int) Files.size(placed)]);
        Path planted = Files.writeString(placed.resolveSibling("extra.orc"), "ORC");

        assertThat(problems()).contains(placed.toString(), planted.toString());
    }

    @Test
    void aQueryChecksOnlyTheBlocksThatItReads() throws IOException {
        Vault vault = Samples.vault(home);
        try (Transaction transaction = vault.begin(null)) {
            RowWriter writer = transaction.newSink().writer(TABLE);
            new Random(1).longs(150_000).forEach(noise -> Samples.write(writer, 0, noise));
            Samples.commit(transaction);
        }
        DataFile large = vault.snapshot().files(TABLE).get(2);
        byte[] bytes = Files.readAllBytes(folder.resolve(large.path()));
        bytes[2 * large.blockBytes()] ^= 1;
        Files.write(folder.resolve(large.path()), bytes);

        LongAdder rows = new LongAdder();
        vault.forEachRow(List.of(large), List.of(Table.TS), row -> rows.increment());
        assertThat(rows.sum()).isEqualTo(150_000);
        assertThatThrownBy(() -> vault.forEachRow(List.of(large), List.of(Samples.NUMBER), row -> {}))
                .hasMessageContainingAll(large.path(), "bytes 524288 to");
    }

    private void assertNoticed(Path file) {
        assertThat(problems()).contains(file.toString());
        assertThat(complaintsOfAFullRead()).contains(file.toString());
    }

    private String complaintsOfAFullRead() {
        try {
            Vault vault = Vault.open(folder, Samples.keystore(home));
            Samples.numbers(vault);
            List<String> notes = new MissingRows(vault.snapshot()).notes();
            assertThat(MissingRows.isPartial(notes)).isTrue();
            assertThatThrownBy(() -> vault.begin(null)).hasMessageContaining("nothing can be committed");
            return notes.toString();
        } catch (TracevaultException e) {
            return e.getMessage();
        }
    }

    private String problems() {
        try {
            return String.join(
                    "\n",
                    Vault.open(folder, Samples.keystore(home))
                            .verify((done, total) -> {})
                            .problems());
        } catch (TracevaultException e) {
            return e.getMessage();
        }
    }

    private Path entry(int version) {
        return new Layout(folder).logEntry(version);
    }
}
