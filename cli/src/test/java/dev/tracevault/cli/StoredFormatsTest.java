package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Digests;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.testing.StoredFixtures;
import dev.tracevault.vault.Indexing;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.hive.HiveTable;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.policy.Masking;
import dev.tracevault.vault.scan.Stripe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens what earlier releases stored. */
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
    void compactAddsIndexesAndKeepsVersionsAndArrivals() throws IOException {
        Snapshot before = open().snapshot();
        String top = run("report", "top").expect(0).out();
        assertThat(run("compact", "--dry-run").expect(0).err()).contains("Would add indexes and summaries to");
        assertThat(open().snapshot().version()).isEqualTo(before.version());

        assertThat(Indexing.step(open(), 2).removedFiles()).isPositive();
        Snapshot after = open().snapshot();
        assertThat(before.allFiles())
                .filteredOn(file -> after.hasRemoved(file.path()))
                .isNotEmpty()
                .allSatisfy(old -> {
                    DataFile copy = after.copyOf(Stripe.idOf(old, 0)).orElseThrow();
                    assertThat(after.committed(copy).version())
                            .isEqualTo(before.committed(old).version());
                    assertThat(copy.arrival()).isEqualTo(old.arrival());
                });

        run("compact").expect(0);
        for (Table table : List.of(Flows.TABLE, Dns.TABLE, Auth.TABLE)) {
            assertThat(open().snapshot().files(table)).isNotEmpty().allMatch(file -> file.appendix() != null);
        }
        assertThat(run("compact").expect(0).err()).contains("Nothing to merge.").doesNotContain("indexes");
        assertThat(run("report", "top").expect(0).out()).isEqualTo(top);
        requireRecordedAnswers();
        run("verify").expect(0);
    }

    @Test
    void theViewTakesThePlaceOfStoredTotals() {
        storeTotals();
        String sums = "SELECT sum(flows), sum(bytes) FROM totals";
        List<String> ofFlows = sql("SELECT count(*), sum(bytes) FROM flows");
        assertThat(sql(sums)).isEqualTo(ofFlows);
        assertThat(HiveTable.allOf(open(), Masking.NONE))
                .extracting(HiveTable::name)
                .doesNotContain("totals");

        assertThat(run("compact", "--dry-run").expect(0).err()).contains("Would remove the stored rows of totals");
        assertThat(run("compact").expect(0).err()).contains("Removed the stored rows of totals", "Added indexes");
        assertThat(open().snapshot().allFiles()).extracting(DataFile::table).doesNotContain("totals");
        assertThat(sql(sums)).isEqualTo(ofFlows);
        run("verify").expect(0);
    }

    @Test
    void aUsersQueryKeepsTheNameTotals() {
        storeTotals();
        KeptResults.define(
                open(),
                Map.of(
                        "totals",
                        "SELECT count(*) AS flows, sum(packets) AS packets, sum(bytes) AS bytes FROM flows WHERE protocol = 6"),
                1);
        run("compact").expect(0);

        assertThat(sql("SELECT flows FROM totals WHERE year(ts) = 1970")).containsExactly("7");
        assertThat(sql("SELECT sum(flows) FROM builtin.totals")).isEqualTo(sql("SELECT count(*) FROM flows"));
    }

    /** Stores a row as the release's collector did, which no flow accounts for. */
    private void storeTotals() {
        Map<String, ColumnType> types = new LinkedHashMap<>();
        List.of("flows", "packets", "bytes").forEach(name -> types.put(name, ColumnType.BIGINT));
        Table totals = ReferenceTables.defineTimed("totals", types);
        open().untilCommitted(transaction -> {
            transaction.define(totals);
            RowWriter row = transaction.newSink().writer(totals);
            row.begin(0, 0);
            ReferenceTables.ownColumns(totals).forEach(column -> row.setLong(column, 7));
            row.end();
            return true;
        });
    }

    private Vault open() {
        return Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
    }

    private List<String> sql(String query) {
        return run("sql", "--format=tsv", query).expect(0).rows();
    }

    @Test
    void storedIndexesAndSummariesAgreeWithTheirRows() throws IOException {
        Path second = folder.resolve("format-2");
        StoredFixtures.copyFormat(2, second);
        environment.put("TRACEVAULT_VAULT", second + "/vault");
        environment.put("TRACEVAULT_KEYSTORE", second + "/keystore");
        Vault vault = Vault.open(second.resolve("vault"), Keystore.at(second.resolve("keystore")));
        assertThat(vault.snapshot().files(Flows.TABLE)).isNotEmpty().allMatch(file -> file.appendix() != null);
        run("verify").expect(0);

        assertThat(sql("SELECT sum(flows) FROM totals")).containsExactly("1065");
        for (String key : List.of("src_ip", "dst_ip", "server_port")) {
            String sums = "SELECT " + key + ", sum(bytes), sum(packets) FROM %s.traffic GROUP BY 1 ORDER BY 1";
            assertThat(sql(sums.formatted("summed"))).isEqualTo(sql(sums.formatted("builtin")));
        }
        assertThat(run("report", "traffic", "--window=1h").expect(0).out())
                .isEqualTo(run("report", "traffic", "--window=1h", "--port=!65535")
                        .expect(0)
                        .out());
        String address = sql("SELECT max(src_ip) FROM flows").get(0);
        assertThat(run("report", "top", "--format=tsv", "--src", address).rows())
                .singleElement()
                .asString()
                .startsWith(address + "\t");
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
