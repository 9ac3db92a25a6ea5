package dev.tracevault.vault;

import static dev.tracevault.vault.Samples.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class VaultFolderTest {
    @TempDir
    Path home;

    @Test
    void openingWhereThereIsNoVaultCreatesNothing() {
        assertThatThrownBy(() -> Vault.open(home.resolve("vault"), Samples.keystore(home)))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContaining("there is no vault at " + home.resolve("vault"));
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aFolderWithOtherFilesIsRefused() throws IOException {
        Files.writeString(Files.createDirectory(home.resolve("vault")).resolve("notes.txt"), "mine");

        assertThatThrownBy(() -> Samples.vault(home)).hasMessageContaining("is not a vault");
        assertThat(Samples.filesUnder(home)).containsExactly(home.resolve("vault/notes.txt"));
    }

    @Test
    void aFileInPlaceOfTheFolderIsRefused() throws IOException {
        Files.writeString(home.resolve("vault"), "mine");

        assertThatThrownBy(() -> Samples.vault(home))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContainingAll(home.resolve("vault").toString(), "in the way");
    }

    @Test
    void aKeystoreInsideTheVaultIsRefused() {
        assertThatThrownBy(() -> Vault.openOrCreate(home, Samples.keystore(home)))
                .hasMessageContaining("must not be inside the vault");
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void aNewerFormatIsRefused() throws IOException {
        Path manifest = Samples.vault(home).folder().resolve("vault.json");
        Files.writeString(manifest, Files.readString(manifest).replace("\"format\" : 2", "\"format\" : 3"));

        assertThatThrownBy(() -> Samples.vault(home))
                .hasMessageContainingAll(manifest + " has format 3", "newer tracevault");
    }

    @Test
    void aMissingCutOrOverwrittenDataFileIsNamed() throws IOException {
        Samples.commit(Samples.vault(home), 0, 100);
        Path file = home.resolve("vault")
                .resolve(Samples.vault(home).snapshot().files(TABLE).get(0).path());
        byte[] whole = Files.readAllBytes(file);

        for (byte[] damaged : List.of(new byte[0], Arrays.copyOf(whole, 100), new byte[whole.length])) {
            Files.write(file, damaged);
            assertThatThrownBy(() -> Samples.numbers(Samples.vault(home)))
                    .isInstanceOf(TracevaultException.class)
                    .hasMessageContainingAll("cannot read " + file, "backup");
        }
        Files.delete(file);
        assertThatThrownBy(() -> Samples.numbers(Samples.vault(home)))
                .hasMessage(file + " is missing; restore it from a backup, or run 'tracevault repair'");
    }
}
