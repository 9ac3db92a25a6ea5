package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.model.Digests;
import dev.tracevault.testing.StoredFixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens what the first release stored. */
class StoredFormatsTest {
    @TempDir
    Path folder;

    private final Map<String, String> environment = new HashMap<>();

    @BeforeEach
    void copy() throws IOException {
        StoredFixtures.copyFormat(1, folder);
        environment.put("TRACEVAULT_VAULT", folder + "/vault");
        environment.put("TRACEVAULT_KEYSTORE", folder + "/keystore");
    }

    @Test
    void everyRowOfEveryTableIsAsItWasStored() throws IOException {
        run("verify").expect(0);
        requireRecordedAnswers();
    }

    @Test
    void theVaultCanStillBeChanged() throws IOException {
        run("keys", "rotate", "addresses").expect(0);
        String traffic = run("report", "summary").expect(0).out();
        assertThat(run("compact", "--dry-run").expect(0).err()).contains("Would store where observers overlap");
        run("compact").expect(0);
        assertThat(run("compact").expect(0).err()).doesNotContain("overlap");
        assertThat(run("report", "summary").expect(0).out()).isEqualTo(traffic);
        requireRecordedAnswers();
        run("protect").expect(0);
        requireRecordedAnswers();

        run("ingest", Incident.writeTo(folder.resolve("demo")).capture().toString())
                .expect(0);
        run("verify").expect(0);
    }

    @Test
    void evidenceComesOutAsItWentIn() throws IOException {
        List<String> kept = run("sql", "--format=tsv", "SELECT source_id, sha256 FROM evidence")
                .rows();
        assertThat(kept).hasSize(2);
        for (String row : kept) {
            String[] idAndDigest = row.split("\t", -1);
            Path original = folder.resolve(idAndDigest[0]);
            run("extract", "--source", idAndDigest[0], "--out", original.toString())
                    .expect(0);
            assertThat(Digests.sha256Hex(Files.readAllBytes(original))).isEqualTo(idAndDigest[1]);
        }
    }

    @Test
    void aLockedKeystoreOpensWithItsPassphrase() throws IOException {
        environment.put("TRACEVAULT_KEYSTORE", folder + "/keystore.locked");
        assertThat(run("report", "top").expect(1).err()).contains("needs its passphrase");

        environment.put("TRACEVAULT_PASSPHRASE_FILE", folder + "/passphrase");
        requireRecordedAnswers();
    }

    @ParameterizedTest
    @CsvSource({"keystore, 1", "passphrase, 1", "aes-cbc, 1", "compressed, 1000"})
    void sealedFilesOpenWhole(String kind, int copies) throws IOException {
        Path plain = folder.resolve("plain");
        String sealed = folder + "/" + kind + ".sealed";
        Outcome outcome = kind.equals("passphrase")
                ? run("unseal", sealed, plain.toString(), "--passphrase-file", folder + "/passphrase")
                : run("unseal", sealed, plain.toString());
        outcome.expect(0);
        assertThat(Files.readAllBytes(plain))
                .isEqualTo(Files.readString(folder.resolve("original.log"))
                        .repeat(copies)
                        .getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"vault/vault.json", "keystore"})
    void aNewerFormatIsRefusedByName(String name) throws IOException {
        Path file = folder.resolve(name);
        Files.writeString(
                file, Files.readString(file, ISO_8859_1).replace("\"format\" : 1", "\"format\" : 9"), ISO_8859_1);
        assertThat(run("report", "top").expect(1).err()).contains(file + " has format 9", "use a newer tracevault");
    }

    private void requireRecordedAnswers() throws IOException {
        List<String> recorded = Files.readAllLines(folder.resolve("answers.txt"));
        assertThat(recorded).isNotEmpty();
        for (String line : recorded) {
            String[] digestAndQuery = line.split(" ", 2);
            String answer =
                    run("sql", "--format=tsv", digestAndQuery[1]).expect(0).out();
            assertThat(Digests.sha256Hex(answer.getBytes(UTF_8)))
                    .as(digestAndQuery[1])
                    .isEqualTo(digestAndQuery[0]);
        }
    }

    private Outcome run(String... arguments) {
        return Outcome.of(environment, new byte[0], arguments);
    }
}
