package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Packets;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.StoredFixtures;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.MasterKeyChoice;
import dev.tracevault.vault.policy.Mask;
import dev.tracevault.vault.policy.PolicyBuilder;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Changing a column's key or mask, in new vaults and in one of the first release. */
class ProtectTest {
    private static final String LOGINS = "SELECT * FROM auth ORDER BY ALL";
    private static final String NEEDS_PROTECT = "Run 'tracevault protect'";

    @TempDir
    Path folder;

    @Test
    void aReleasedVaultSaysSoUntilItIsClean() throws Exception {
        Outside.require(Outside.succeeds("python3", "-c", "import pyarrow.orc"), "Python's pyarrow");
        StoredFixtures.copyFormat(1, folder);
        String host = sql("SELECT max(host) FROM auth").rows().get(0);
        assertThat(seenWithoutKeys("auth", "host")).contains(host);
        assertThat(sql("SELECT count(host), count(sensor) FROM auth", "--masked")
                        .rows())
                .containsExactly("0\t0");

        assertThat(run("status").expect(0).err()).contains("auth.host", NEEDS_PROTECT);
        assertThat(ingestLogin("fresh-host").err()).containsOnlyOnce(NEEDS_PROTECT);
        assertThat(seenWithoutKeys("auth", "host")).doesNotContain("fresh-host");
        String logins = sql(LOGINS).out();
        String traffic = run("report", "summary").expect(0).out();

        assertThat(run("protect", "--dry-run").expect(0).err()).contains("Would rewrite", "flows.src_as");
        assertThat(run("protect").expect(0).err()).contains("Rewrote").doesNotContain(NEEDS_PROTECT);

        assertThat(seenWithoutKeys("auth", "host")).containsOnly("None");
        assertThat(folder.resolve("vault/_retired"))
                .satisfies(retired -> assertThat(filesUnder(retired)).isEmpty());
        assertThat(sql(LOGINS).out()).isEqualTo(logins);
        assertThat(run("report", "summary").out()).isEqualTo(traffic);
        assertThat(run("status").expect(0).err() + ingestLogin("later").err()).doesNotContain(NEEDS_PROTECT);
        assertThat(run("protect").expect(0).err()).contains("Every file follows");
        run("verify").expect(0);
    }

    @Test
    void aColumnMovesToANewKeyAndGetsPseudonyms() throws IOException {
        run("init", "--clear", "auth.host", "--clear", "auth.user_name").expect(0);
        ingestLogin("web1");
        run(
                        "ingest",
                        "--table",
                        "assets",
                        Files.writeString(folder.resolve("a.csv"), "owner,size\nada,1\n")
                                .toString())
                .expect(0);
        run("keys", "export", "--only", "addresses,content", "--out", folder + "/colleague")
                .expect(0);
        assertThat(sql("SELECT host FROM auth", "--masked").rows()).containsExactly("web1");
        String logins = sql(LOGINS).out();

        assertThat(run(
                                "protect",
                                "--encrypt",
                                "user_name=people",
                                "--encrypt",
                                "owner=people",
                                "--mask",
                                "people=pseudonym")
                        .expect(0)
                        .err())
                .contains("Added the key 'people'", "Rewrote 2 files", "assets.owner, auth.user_name");

        assertThat(sql(LOGINS).out()).isEqualTo(logins);
        assertThat(as("colleague", "sql", "SELECT owner FROM assets").expect(1).err())
                .contains("'people'");
        assertThat(as(
                                "colleague",
                                "sql",
                                "--format=tsv",
                                "--mask-missing",
                                "SELECT host, user_name FROM auth JOIN assets ON owner = user_name")
                        .rows())
                .singleElement()
                .asString()
                .matches("web1\t[0-9a-f]{24}");
        assertThat(as("colleague", "protect", "--clear", "user_name").expect(1).err())
                .contains("cannot get the key");
    }

    @Test
    void filesThatAreNotYetRewrittenShowNoMoreThanTheNewMask() throws IOException {
        run("init", "--clear", "host", "--mask", "user_name=pseudonym").expect(0);
        ingestLogin("web1");
        changePolicy(rules ->
                rules.encrypt("host", "addresses").mask("host", Mask.PSEUDONYM).mask("user_name", Mask.NULLIFY));

        Outcome masked = sql("SELECT count(host), count(user_name) FROM auth", "--masked");
        assertThat(masked.rows()).containsExactly("0\t0");
        assertThat(masked.err()).contains("NULL instead of pseudonyms");
        assertThat(run("catalog", "--masked").expect(1).err()).contains("auth.host", "protect");

        run("protect").expect(0);
        assertThat(sql("SELECT count(host), count(user_name) FROM auth", "--masked")
                        .rows())
                .containsExactly("1\t0");
    }

    @Test
    void aReaderThatBeganBeforeGetsEveryRowInItsPlace() {
        Vault vault = open();
        int rows = 600_000;
        try (Transaction transaction = vault.begin("edge")) {
            RowWriter row = transaction.newSink().writer(Packets.TABLE);
            for (int number = 0; number < rows; number++) {
                row.begin(number, 1);
                row.setLong(Packets.NUMBER, number);
                row.end();
            }
            transaction.commit();
        }
        List<Stripe> stripes = Stripe.allOf(vault.snapshot().files(Packets.TABLE));
        assertThat(stripes).hasSize(2);

        run("protect", "--encrypt", "packets.number=counts").expect(0);

        assertThat(folder.resolve("vault").resolve(stripes.get(0).file().path()))
                .doesNotExist();
        AtomicLong inPlace = new AtomicLong();
        Scan.of(List.of(Packets.NUMBER))
                .forEachRow(
                        vault,
                        stripes,
                        row -> inPlace.compareAndSet(row.getLong(Packets.NUMBER), row.getLong(Packets.NUMBER) + 1));
        assertThat(inPlace).hasValue(rows);
    }

    @Test
    void aWriterThatBeganBeforeCommitsUnderTheNewPolicy() {
        run("init", "--clear", "number").expect(0);
        Vault vault = open();
        try (Transaction transaction = vault.begin(null)) {
            RowWriter row = transaction.newSink().writer(Packets.TABLE);
            for (int number = 0; number < 5000; number++) {
                row.begin(number, 1);
                row.setLong(Packets.NUMBER, number);
                row.end();
            }
            run("protect", "--encrypt", "number=counts").expect(0);
            assertThat(transaction.commit()).isTrue();
        }

        assertThat(open().outdatedFiles().files()).isEmpty();
        assertThat(filesUnder(folder.resolve("vault/_staging"))).isEmpty();
        assertThat(sql("SELECT count(number), sum(number) FROM packets").rows()).containsExactly("5000\t12497500");
        run("verify").expect(0);
    }

    @Test
    void aNewVaultsFolderIsClosedUnlessItWasMadeForAGroup() throws Exception {
        Path shared = Files.createDirectory(folder.resolve("shared"));
        Outside.run("chmod", "2775", shared.toString());
        Path plain = Files.createDirectory(folder.resolve("plain"));

        for (Path vault : List.of(shared, plain, folder.resolve("new/vault"))) {
            run("init", "--vault", vault.toString()).expect(0);
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(vault)))
                    .isEqualTo(vault.equals(shared) ? "rwxrwx---" : "rwx------");
        }
    }

    private void changePolicy(UnaryOperator<PolicyBuilder> rules) {
        open().keyChanges()
                .changePolicy(
                        old -> rules.apply(new PolicyBuilder(old, Tables.ALL)).build(), MasterKeyChoice.NONE);
    }

    private List<String> seenWithoutKeys(String table, String column) throws Exception {
        return Outside.run("python3", "-c", """
                import glob, sys, pyarrow.orc
                for file in glob.glob(sys.argv[1] + "/*/*.orc"):
                    print(*pyarrow.orc.read_table(file)[sys.argv[2]].to_pylist(), sep="\\n")
                """, folder + "/vault/tables/" + table, column);
    }

    private static List<Path> filesUnder(Path root) {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Outcome ingestLogin(String host) throws IOException {
        Path log = Files.writeString(
                folder.resolve(host + ".log"),
                "2026-02-01T10:00:00+00:00 " + host
                        + " sshd[1]: Failed password for ada from 192.0.2.7 port 4000 ssh2\n");
        return run("ingest", log.toString()).expect(0);
    }

    private Vault open() {
        return Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private Outcome sql(String... arguments) {
        return run(Stream.concat(Stream.of("sql", "--format=tsv"), Stream.of(arguments))
                        .toArray(String[]::new))
                .expect(0);
    }

    private Outcome run(String... arguments) {
        return as("keystore", arguments);
    }

    private Outcome as(String keystore, String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve(keystore), new byte[0], arguments);
    }
}
