package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.query.VaultReader;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepairTest {
    private static final String COUNT = "SELECT count(*) FROM auth";
    private static final String MISSING = "2 rows of auth from 2026-02-01T10:00:00Z to 2026-02-01T10:00:01Z";

    @TempDir
    Path folder;

    private Path file;
    private byte[] backup;

    @BeforeEach
    void ingestTwoDays() throws IOException {
        run("ingest", log(1)).expect(0);
        run("ingest", log(2)).expect(0);
        file = filesIn("tables/auth").get(0);
        backup = Files.readAllBytes(file);
    }

    @Test
    void onlyTheQueriesThatWouldReadASetAsideFileArePartial() throws IOException {
        assertThat(run("repair").expect(0).err()).contains("Nothing to repair");
        damage(file);
        assertThat(run("sql", "SELECT max(src_ip) FROM auth").expect(1).err()).contains("tracevault repair");
        assertThat(run("repair", "--dry-run").expect(3).err()).contains(MISSING);
        run("verify").expect(1);

        assertThat(run("repair").expect(3).err()).contains(MISSING);
        assertThat(file).doesNotExist();
        assertThat(filesIn("_damaged")).hasSize(1);
        Outcome partial = run("sql", "--format=tsv", COUNT).expect(3);
        assertThat(partial.out()).endsWith("\n2\n");
        assertThat(partial.err()).contains(MISSING);
        assertThat(run("report", "login-failures").expect(3).err()).contains(MISSING);
        assertThat(run("detect").expect(3).err()).contains(MISSING);
        assertThat(run("export", "--table", "auth", "--out", folder + "/auth.csv")
                        .expect(3)
                        .err())
                .contains(MISSING);
        assertThat(run("verify").expect(3).err()).contains(MISSING);
        assertThat(run("status").expect(0).err()).contains(MISSING);

        assertThat(run("sql", "--from", "2026-02-02", COUNT).expect(0).err()).isEmpty();
        assertThat(run("sql", COUNT + " WHERE ts >= TIMESTAMP '2026-02-02'")
                        .expect(0)
                        .err())
                .isEmpty();
        assertThat(run("sql", "SELECT count(*) FROM sources").expect(0).err()).isEmpty();
    }

    @Test
    void aProgramGetsAPartialAnswerOnlyIfItAsks() throws IOException {
        setAside();
        try (VaultReader vault = VaultReader.open(folder + "/vault", folder.resolve("keystore"))) {
            VaultReader.Rows refused = vault.query(COUNT);
            refused.next();
            assertThatThrownBy(refused::next).isInstanceOf(IOException.class).hasMessageContaining(MISSING);
            vault.allowPartialAnswers();
            VaultReader.Rows rows = vault.query(COUNT);
            assertThat(List.of(rows.next(), rows.next())).containsExactly(true, false);
            assertThat(rows.notes()).singleElement().asString().contains(MISSING);
        }
    }

    @Test
    void onlyTheTrueFileIsTakenBack() throws IOException {
        setAside();
        Files.copy(filesIn("tables/auth").get(0), file);
        Path planted = Files.write(file.resolveSibling("0123-0.orc"), backup);
        run("verify").expect(1);
        assertThat(run("repair").expect(3).err()).contains("Moved " + planted, MISSING);
        run("verify").expect(3);

        Files.write(file, backup);
        assertThat(run("repair").expect(0).err()).contains("Restored", MISSING);
        assertIntactWith(4);
        assertThat(filesIn("_damaged"))
                .singleElement()
                .asString()
                .endsWith(planted.getFileName().toString());
    }

    @Test
    void aFileIsNotTakenBackUnaskedOnceRowsHaveBeenCorrected() throws IOException {
        setAside();
        Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")))
                .untilCommitted(transaction -> {
                    transaction.correction().begin();
                    return true;
                });
        Files.write(file, backup);
        assertThat(run("repair").expect(3).err()).contains("--restore-anyway");
        assertThat(file).doesNotExist();
        run("repair", "--restore-anyway").expect(0);
        assertIntactWith(4);
    }

    @Test
    void aFileCanBeGivenUp() throws IOException {
        setAside();
        assertThat(run("repair", "--give-up", "other.orc").expect(1).err()).contains("other.orc is not set aside");
        run("repair", "--give-up", file.toString(), "--dry-run").expect(0);
        run("verify").expect(3);
        run("repair", "--give-up", file.toString()).expect(0);
        assertIntactWith(2);
        assertThat(filesIn("_damaged")).isEmpty();
    }

    @Test
    void aSetAsideFileExpires() throws IOException {
        setAside();
        run("expire", "--older-than", "2026-02-01").expect(0);
        run("verify").expect(3);
        run("expire", "--older-than", "2026-02-02").expect(0);
        assertIntactWith(2);
        assertThat(filesIn("_damaged")).isEmpty();
    }

    @Test
    void theDaysOfALostCommitArePartialUntilTheyAreGivenUp() throws IOException {
        Files.delete(folder.resolve("vault/log/0000000001.copy"));
        Files.delete(folder.resolve("vault/log/0000000001.json"));
        assertThat(run("sql", COUNT).expect(3).err()).contains("0000000001.json is missing");
        assertThat(run("compact").expect(1).err()).contains("tracevault repair");
        run("verify").expect(1);

        assertThat(run("repair").expect(3).err()).contains("Moved " + file, "Ingest their originals again");
        assertThat(run("sql", COUNT).expect(3).err()).contains("may lack rows of auth from 2026-02-01T00:00:00Z");
        run("sql", "--from", "2026-02-02", COUNT).expect(0);
        run("ingest", log(1)).expect(0);
        run("repair", "--give-up").expect(0);
        assertIntactWith(4);
        assertThat(filesIn("_damaged")).isEmpty();
    }

    @Test
    void damagedEvidenceIsKeptAgainFromTheOriginal() throws IOException {
        run("ingest", "--keep-evidence", log(3)).expect(0);
        String source = run("sql", "--format=tsv", "SELECT source_id FROM evidence")
                .rows()
                .get(0);
        damage(filesIn("evidence").get(0));
        assertThat(run("repair").expect(3).err()).contains("with evidence from 2026-02-03");
        assertThat(run("extract", "--source", source).expect(1).err()).contains("--keep-evidence");

        run("ingest", "--keep-evidence", log(3)).expect(0);
        assertThat(run("extract", "--source", source).expect(0).out()).isEqualTo(Files.readString(Path.of(log(3))));
        assertThat(run("sql", "--format=tsv", "SELECT source_id FROM evidence").rows())
                .containsExactly(source);
        assertIntactWith(6);

        Files.delete(filesIn("evidence").get(0));
        run("repair").expect(3);
        run("repair", "--give-up").expect(0);
        assertThat(run("sql", "--format=tsv", "SELECT source_id FROM evidence").rows())
                .isEmpty();
    }

    @Test
    void everyWriterWorksAfterAllFilesWereDamaged() throws IOException {
        String assets = Files.writeString(folder.resolve("assets.csv"), "ip,owner\n192.0.2.7,ada\n")
                .toString();
        run("ingest", "--table", "assets", assets).expect(0);
        run("ingest", "--keep-evidence", log(3)).expect(0);
        run("detect", "--store").expect(0);
        assertThat(filesIn("tables/_definitions")).isNotEmpty();
        for (Path stored : Stream.concat(filesIn("tables").stream(), filesIn("evidence").stream())
                .toList()) {
            damage(stored);
        }
        run("repair").expect(3);
        assertThat(run("sql", "FROM assets").expect(3).err()).contains("1 row of assets");
        run("ingest", log(4)).expect(0);
        run("ingest", "--table", "assets", "--replace", assets).expect(0);
        run("sql", "FROM assets").expect(0);
        run("compact").expect(0);
        run("protect", "--encrypt", "auth.outcome=identities").expect(0);
        assertThat(folder.resolve("vault/_damaged").resolve(file.getFileName())).doesNotExist();
        run("expire", "--older-than", "2026-02-04").expect(0);
        assertThat(run("sql", "--format=tsv", COUNT).rows()).containsExactly("2");
    }

    @Test
    void aKeptResultIsComputedAgain() throws IOException {
        Vault vault = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        KeptResults.define(vault, Map.of("tries", "SELECT sum(attempts) AS n FROM auth"), 1);
        run("ingest", log(3)).expect(0);
        run("ingest", log(4)).expect(0);
        damage(filesIn("tables/tries").get(0));

        assertThat(run("repair").expect(0).err()).contains("Rebuilt the table tries");

        assertThat(run("sql", "--format=tsv", "SELECT n FROM tries").rows()).containsExactly("2", "2");
        assertIntactWith(8);
    }

    @Test
    void findingsAreFoundAgainUnlessTheirRowsAreGone() throws IOException {
        run("detect", "brute-force", "--set", "brute-force.failures=2", "--store")
                .expect(0);
        String findings = "SELECT ts, subject, numbers FROM findings ORDER BY ts";
        List<String> before = run("sql", "--format=tsv", findings).rows();
        damage(filesIn("tables/findings").get(0));

        assertThat(run("repair").expect(0).err()).contains("Rebuilt the table findings");
        assertThat(run("sql", "--format=tsv", findings).rows()).hasSize(2).isEqualTo(before);

        damage(filesIn("tables/findings").get(0));
        damage(file);
        assertThat(run("repair").expect(3).err()).contains("Set aside: tables/findings");
    }

    @Test
    void aRepairThatWasKilledAfterItsCommitIsFinished() throws IOException {
        setAside();
        run("repair", "--give-up").expect(0);
        Files.createDirectories(file.getParent());
        Files.write(file, new byte[100]);
        Files.createFile(folder.resolve("vault/_staging/" + "a".repeat(32) + ".lock"));

        assertThat(run("verify").expect(1).err()).contains("a commit has removed it");
        assertThat(run("repair").expect(0).err()).doesNotContain("Moved");

        assertIntactWith(2);
    }

    private void setAside() throws IOException {
        damage(file);
        run("repair").expect(3);
    }

    private void assertIntactWith(int rows) {
        run("verify").expect(0);
        assertThat(run("sql", "--format=tsv", COUNT).rows()).containsExactly(Integer.toString(rows));
    }

    private static void damage(Path stored) throws IOException {
        byte[] content = Files.readAllBytes(stored);
        content[content.length / 2] ^= 1;
        Files.write(stored, content);
    }

    private List<Path> filesIn(String part) throws IOException {
        try (Stream<Path> all = Files.walk(folder.resolve("vault").resolve(part))) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    private String log(int day) throws IOException {
        String line =
                "2026-02-0%sT10:00:0%s+00:00 web sshd[1]: Failed password for ada from 192.0.2.7 port 4000 ssh2\n";
        return Files.writeString(folder.resolve(day + ".log"), line.formatted(day, 0) + line.formatted(day, 1))
                .toString();
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
