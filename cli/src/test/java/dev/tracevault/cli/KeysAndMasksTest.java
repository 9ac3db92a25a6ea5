package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An owner, a colleague who is given some keys, and what each can do. */
class KeysAndMasksTest {
    @TempDir
    Path folder;

    private Path vault;
    private Incident incident;

    @BeforeEach
    void writeInputs() throws IOException {
        vault = folder.resolve("vault");
        incident = Incident.writeTo(folder);
    }

    @Test
    void aReaderWithoutKeysCountsGroupsAndJoinsPseudonyms() {
        owner("init --mask addresses=pseudonym --mask user_name=pseudonym").expect(0);
        owner("ingest " + incident.authLog()).expect(0);
        owner("keys rotate").expect(0);
        owner("ingest " + incident.flows()).expect(0);
        owner("keys export --only content --out " + folder.resolve("colleague")).expect(0);
        String join =
                "SELECT count(*), count(DISTINCT user_name), count(DISTINCT subnet(a.src_ip, 24, 64)), sum(bytes) FROM auth a JOIN flows f USING (src_ip)";

        Outcome masked = sql("colleague", join, "--mask-missing");
        assertThat(masked.rows()).isEqualTo(sql("owner", join).rows()).noneMatch(row -> row.startsWith("0"));
        assertThat(masked.err())
                .contains("flows.src_ip shows pseudonyms", "auth.user_name shows pseudonyms", "'identities'");

        Outcome values =
                sql("colleague", "SELECT src_ip, user_name, message FROM auth WHERE service = 'sshd'", "--masked");
        assertThat(values.rows())
                .hasSize(45)
                .allMatch(row -> row.matches("[\\d.]+\t[0-9a-f]{24}\t"))
                .noneMatch(row -> row.contains(Incident.ATTACKER));
        assertThat(values.err()).containsOnlyOnce("auth.message shows NULL");

        assertThat(sql("colleague", join).expect(1).err()).contains("has no key of that name", "--mask-missing");
        assertThat(sql("colleague", "SELECT count(name) FROM sources").rows()).containsExactly("2");
        assertThat(sql("owner", "SELECT src_ip FROM auth", "--mask-missing")
                        .expect(0)
                        .out())
                .contains(Incident.ATTACKER);
    }

    @Test
    void maskedGivesTheOwnerWhatAStrangerSees() {
        owner("init --mask addresses=pseudonym").expect(0);
        owner("ingest --sensor gate " + incident.authLog()).expect(0);

        Outcome masked = sql("owner", "FROM auth", "--masked");
        assertThat(masked.rows())
                .isEqualTo(sql("stranger", "FROM auth", "--mask-missing").rows())
                .hasSize(46);
        assertThat(masked.out()).doesNotContain(Incident.ATTACKER, "deploy", "gate");
        assertThat(masked.err()).contains("auth.host shows pseudonyms.", "auth.user_name shows NULL.");
        for (String command : List.of("report logins", "detect")) {
            assertThat(owner(command).expect(0).out()).contains(Incident.ATTACKER);
            assertThat(owner(command + " --masked").expect(0).out()).doesNotContain(Incident.ATTACKER);
        }
        assertThat(owner("detect --masked").err()).contains("may miss");
        assertThat(owner("detect --mask-missing").err()).doesNotContain("may miss");
        assertThat(owner("sql --federated --masked 1").expect(2).err()).contains("--masked");
    }

    @Test
    void anExportInheritsThePassphrase() throws IOException {
        Path passphrase = Files.writeString(folder.resolve("passphrase"), "sesame");
        owner("init --passphrase-file " + passphrase).expect(0);
        Map<String, String> environment = Map.of(
                "TRACEVAULT_VAULT", vault.toString(),
                "TRACEVAULT_KEYSTORE", folder + "/owner",
                "TRACEVAULT_PASSPHRASE_FILE", passphrase.toString());
        for (String export : List.of("backup", "some --only raw", "open --no-passphrase")) {
            Outcome.of(environment, new byte[0], ("keys export --out " + folder + "/" + export).split(" "))
                    .expect(0);
        }

        for (String locked : List.of("backup", "some")) {
            assertThat(sql(locked, "SELECT message FROM auth").expect(1).err()).contains("needs its passphrase");
        }
        sql("open", "SELECT message FROM auth").expect(0);
        as("new", "keys import " + folder + "/backup --passphrase-file " + passphrase)
                .expect(0);
    }

    @Test
    void pyarrowSeesMasksAndNoPlaintext() throws Exception {
        Outside.require(Outside.succeeds("python3", "-c", "import pyarrow.orc"), "Python's pyarrow");
        owner("init --mask addresses=pseudonym --encrypt src_port=addresses").expect(0);
        owner("ingest " + incident.authLog()).expect(0);

        List<String> seen = Outside.run("python3", "-c", """
                import glob, sys, pyarrow.orc
                for row in pyarrow.orc.read_table(glob.glob(sys.argv[1] + "/tables/auth/*/*.orc")[0]).to_pylist():
                    print(*(row[name] or "" for name in ("outcome", "src_ip", "src_port", "user_name", "message")), sep="\\t")
                """, vault.toString());

        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        sql("stranger", "SELECT outcome, src_ip, src_port, user_name, message FROM auth", "--masked")
                                .rows())
                .hasSize(46)
                .allMatch(row -> row.matches("(accepted|failed)\t[\\d.]*\t\t\t"))
                .noneMatch(row -> row.contains(Incident.ATTACKER));
    }

    @Test
    void thePolicyChoosesColumnsAndKeys() {
        assertThat(owner("init --encrypt auth.host=machines --encrypt blocklist.*=addresses --clear user_name")
                        .expect(0)
                        .err())
                .contains("blocklist is not a built-in table");
        owner("ingest " + incident.authLog()).expect(0);
        owner("ingest --table blocklist " + incident.blocklist()).expect(0);
        owner("keys export --only addresses --out " + folder.resolve("colleague"))
                .expect(0);

        assertThat(sql(
                                "colleague",
                                "SELECT DISTINCT user_name FROM auth JOIN blocklist ON address = src_ip WHERE outcome = 'accepted'")
                        .rows())
                .containsExactly("deploy");
        assertThat(sql("colleague", "SELECT host FROM auth").expect(1).err()).contains("'machines'");
        assertThat(as("colleague", "keys list --format tsv").rows())
                .anyMatch(row -> row.startsWith("addresses\t1\tkeystore:\ttrue"))
                .contains("machines\t1\tkeystore:\tfalse\t1 (nullify)");
        assertThat(owner("init").expect(1).err()).contains("already");
    }

    @ParameterizedTest
    @CsvSource({
        "--mask dst_port=pseudonym, in clear",
        "--clear addresses --mask addresses=pseudonym, in clear",
        "--encrypt dst_port=raw --mask dst_port=pseudonym, not text",
        "--mask addresses=sha256, nullify or pseudonym",
        "--mask adresses=pseudonym, names no column",
        "--encrypt flows.port=raw, names no column",
        "--encrypt ts=raw, always in clear",
        "--encrypt uri=signing, cannot name",
        "--encrypt uri=raw --clear uri, two rules"
    })
    void aPolicyThatWouldMisleadIsRefused(String options, String reason) {
        assertThat(owner("init " + options).expect(2).err()).contains(reason);
        assertThat(vault).doesNotExist();
    }

    @Test
    void aMistypedMasterKeyCreatesNothing() {
        assertThat(owner("init --master-key adresses=keystore:").expect(1).err())
                .contains("no key 'adresses'");
        assertThat(owner("init --master-key raw=vault://x").expect(1).err()).contains("aws-kms://");
        assertThat(folder.resolve("owner")).doesNotExist();
    }

    @Test
    void aReaderCannotWriteAndRewrappingShutsThemOut() throws IOException {
        owner("ingest " + incident.authLog()).expect(0);
        owner("keys export --only addresses,identities,content,raw --out " + folder.resolve("export"))
                .expect(0);
        assertThat(as("colleague", "keys import " + folder.resolve("export"))
                        .expect(0)
                        .err())
                .contains("4 keys");
        List<String> rows = sql("colleague", "FROM auth").rows();

        assertThat(as("colleague", "ingest " + incident.flows()).expect(1).err())
                .contains("'signing'");
        assertThat(as("colleague", "keys rotate").expect(1).err()).contains("'signing'");
        assertThat(owner("keys rotate signing").expect(1).err()).contains("never rotated");
        assertThat(owner("keys rewrap --master-key keystore:second").expect(0).err())
                .contains("back it up again");

        assertThat(sql("colleague", "FROM auth").expect(1).err()).contains("holds a different key");
        assertThat(sql("owner", "FROM auth").rows()).isEqualTo(rows);
        assertThat(owner("keys export --out " + folder.resolve("export"))
                        .expect(1)
                        .err())
                .contains("never overwritten");
        assertThat(owner("keys export --out " + vault.resolve("keys")).expect(1).err())
                .contains("inside the vault");
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ",,", "raw,", ",raw"})
    void anEmptyNameExportsNothing(String names) {
        owner("init").expect(0);

        assertThat(owner("keys export --only " + names + " --out " + folder.resolve("export"))
                        .expect(1)
                        .err())
                .contains("no key ''");
        assertThat(folder.resolve("export")).doesNotExist();
    }

    @Test
    void anExportIntoNoFolderNamesTheFileThatWasAskedFor() {
        owner("init").expect(0);

        for (Path out :
                List.of(folder.resolve("absent/export"), incident.authLog().resolve("export"))) {
            assertThat(owner("keys export --out " + out).expect(1).err()).contains("cannot write " + out + ": ");
        }
    }

    @Test
    void aCommandAsksForOneBackup() {
        assertThat(owner("init --encrypt uri=a --encrypt user_name=b").expect(0).err())
                .containsOnlyOnce("it up");
        assertThat(owner("keys rewrap --master-key keystore:second").expect(0).err())
                .containsOnlyOnce("it up");
    }

    @Test
    void aBackupOpensAndWritesAMovedVault() throws IOException {
        owner("ingest " + incident.authLog()).expect(0);
        owner("keys export --out " + folder.resolve("backup")).expect(0);
        vault = Files.move(vault, folder.resolve("moved"));

        assertThat(as("backup", "ingest " + incident.flows()).expect(0).err()).doesNotContain("Note");
    }

    @Test
    void aSwappedVaultIsRefusedUntilItsSignerIsTrusted() throws IOException {
        owner("ingest " + incident.authLog()).expect(0);
        owner("keys export --only raw --out " + folder.resolve("colleague")).expect(0);
        assertThat(as("stranger", "status").expect(0).err()).contains("first use");
        assertThat(as("stranger", "status").expect(0).err()).isEmpty();
        Files.move(vault, folder.resolve("gone"));
        as("forger", "ingest " + incident.authLog()).expect(0);

        for (String user : List.of("owner", "colleague", "stranger")) {
            assertThat(as(user, "verify").expect(1).err()).contains("vault.json is signed by", "keys trust");
            assertThat(sql(user, "SELECT count(*) FROM auth").expect(1).out()).isEmpty();
        }
        as("stranger", "keys trust " + "0".repeat(64)).expect(1);
        as("stranger", "keys trust " + as("forger", "status").out().replaceFirst("(?s).*Signer +(\\w+).*", "$1"))
                .expect(0);
        as("stranger", "verify").expect(0);
    }

    @Test
    void theHeadDigestCatchesARollback() throws Exception {
        owner("ingest " + incident.authLog()).expect(0);
        String first = owner("verify").expect(0).out().strip();
        Outside.run("cp", "-r", vault.toString(), folder.resolve("old").toString());
        owner("ingest " + incident.flows()).expect(0);
        String second = owner("verify --head " + first).expect(0).out().strip();
        vault = folder.resolve("old");

        assertThat(owner("verify").expect(0).out().strip()).isEqualTo(first);
        assertThat(owner("verify --head " + second).expect(1).err()).contains("rolled back");
    }

    @Test
    void aKeystoreUnderAPassphraseNeedsItOnlyForKeys() throws IOException {
        Path passphrase = Files.writeString(folder.resolve("passphrase"), "s\u00e9same\r\n");
        owner("ingest " + incident.authLog()).expect(0);
        owner("keys export --only addresses --out " + folder.resolve("export") + " --passphrase-file " + passphrase)
                .expect(0);

        assertThat(sql("export", "SELECT count(*) FROM auth").rows()).containsExactly("46");
        assertThat(sql("export", "SELECT src_ip FROM auth", "--mask-missing")
                        .expect(1)
                        .err())
                .contains("needs its passphrase");
        Files.writeString(passphrase, "sesame");
        assertThat(as("colleague", "keys import " + folder.resolve("export") + " --passphrase-file " + passphrase)
                        .expect(1)
                        .err())
                .contains("wrong passphrase");
        as("colleague", "keys passphrase --remove").expect(0);
        Files.writeString(passphrase, "se\u0301same");
        as("colleague", "keys import " + folder.resolve("export") + " --passphrase-file " + passphrase)
                .expect(0);
        assertThat(sql("colleague", "SELECT src_ip FROM auth").rows()).contains(Incident.ATTACKER);
    }

    private Outcome owner(String command) {
        return as("owner", command);
    }

    private Outcome as(String user, String command) {
        return Outcome.of(vault, folder.resolve(user), new byte[0], command.split(" "));
    }

    private Outcome sql(String user, String... arguments) {
        return Outcome.of(
                vault,
                folder.resolve(user),
                new byte[0],
                Stream.concat(Stream.of("sql", "--format", "tsv"), Stream.of(arguments))
                        .toArray(String[]::new));
    }
}
