package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpkeepTest {
    private static final String EVERYTHING =
            "FROM auth ORDER BY ALL; FROM flows ORDER BY ALL; FROM connections ORDER BY ALL; FROM sources ORDER BY ALL";

    @TempDir
    Path folder;

    @Test
    void compactingChangesNoRowAndSparesARunningQuery() throws IOException {
        run("ingest", Incident.writeTo(folder).capture().toString()).expect(0);
        for (int hour = 10; hour < 16; hour++) {
            ingestLogins("--sensor=s" + hour % 2, "2026-01-01T" + hour);
        }
        String before = sql(EVERYTHING).out();
        Vault reader = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        List<DataFile> oldFiles = reader.snapshot().files(Auth.TABLE);

        assertThat(run("compact", "--dry-run").expect(0).err()).contains("Would merge 12 files");
        assertThat(run("compact").expect(0).err()).contains("Merged 12 files", "into 4");

        assertThat(sql(EVERYTHING).out()).isEqualTo(before);
        assertThat(folder.resolve("vault/tables/auth/day=2026-01-01").toFile().list())
                .hasSize(2);
        ingestLogins("--sensor=old", "2020-01-01T10");
        run("expire", "--older-than", "2021-01-01").expect(0);
        List<String> users = new ArrayList<>();
        reader.forEachRow(oldFiles, List.of(Auth.USER_NAME), row -> users.add(row.getText(Auth.USER_NAME)));
        assertThat(users).hasSize(6);
        assertThat(run("compact").expect(0).err()).contains("Nothing");
        run("verify").expect(0);
    }

    @Test
    void keptResultsCountEachRowOnceWheneverCompactionComes() throws IOException {
        ingestLogins("--sensor=a", "2020-01-01T09");
        Vault vault = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        Consumer<Vault> counting = KeptResults.define(vault, Map.of("seen", "SELECT count(*) AS n FROM auth"), 1)
                .get("seen");
        for (int hour = 10; hour < 16; hour += 2) {
            ingestLogins("--sensor=a", "2020-01-01T" + hour);
            ingestLogins("--sensor=a", "2020-01-01T" + (hour + 1));
            run("compact").expect(0);
            counting.accept(vault);
        }
        run("compact").expect(0);
        counting.accept(vault);

        assertThat(sql("SELECT sum(n) FROM seen").rows()).containsExactly("6");
        assertThat(vault.snapshot().files(Auth.TABLE)).hasSize(1);
    }

    @Test
    void expiringCutsAtTheTimeAndSparesReferenceTables() throws IOException {
        ingestLogins("--keep-evidence", "2020-01-01T10");
        ingestLogins("--keep-evidence", "2020-01-02T10", "2020-01-02T14");
        String list = Files.writeString(folder.resolve("list.csv"), "name,size\nx,1\n")
                .toString();
        run("ingest", "--table", "list", list).expect(0);

        assertThat(run("expire", "--older-than", "2020-01-02T12:00", "--dry-run")
                        .expect(0)
                        .err())
                .contains("Would remove 4 rows");
        assertThat(sql("SELECT count(*) FROM auth").rows()).containsExactly("3");
        run("expire", "--older-than", "2020-01-02T12:00").expect(0);
        assertThat(sql("SELECT ts FROM auth").rows()).containsExactly("2020-01-02T14:00:00Z");
        assertThat(folder.resolve("vault/evidence").toFile().list()).hasSize(1);

        run("expire", "--older-than", "2100-01-01").expect(0);
        assertThat(sql("SELECT (SELECT count(*) FROM auth), count(*) FROM list").rows())
                .containsExactly("0\t1");
        assertThat(run("ingest", "--table", "list", list).expect(0).err()).contains("already ingested");
        run("verify").expect(0);
    }

    @ParameterizedTest
    @CsvSource({
        "expire --older-than 6m, 2, m is minutes",
        "expire --older-than 3599s, 2, at least 1h",
        "expire --max-size 500, 2, with its unit",
        "expire --max-size 500B, 1, reference tables never expire",
        "expire --max-size 4K, 1, removing every event",
        "collect --syslog 0 --expire-older-than 6m, 2, m is minutes",
        "collect --syslog 0 --expire-max-size 500, 2, with its unit",
        "collect --syslog 0 --expire-max-size 500B, 1, reference tables never expire"
    })
    void aLimitThatIsProbablyASlipRemovesNothing(String command, int status, String reason) throws IOException {
        ingestLogins("--sensor=a", "2020-01-01T10");
        run(
                        "ingest",
                        "--table",
                        "list",
                        Files.writeString(folder.resolve("list.csv"), "name,size\nx,1\n")
                                .toString())
                .expect(0);

        assertThat(run(command.split(" ")).expect(status).err()).contains(reason);
        assertThat(sql("SELECT count(*) FROM auth").rows()).containsExactly("1");
    }

    @Test
    void expiringBySizeTakesTheOldestDays() throws IOException {
        ingestLogins("--sensor=a", "2020-01-01T10");
        ingestLogins("--sensor=a", "2020-01-02T10");
        Snapshot snapshot = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")))
                .snapshot();
        long bytes = snapshot.tables().stream()
                .flatMap(table -> snapshot.files(table).stream())
                .mapToLong(DataFile::bytes)
                .sum();

        run("expire", "--max-size", (bytes - 1) + "B").expect(0);
        assertThat(sql("SELECT day FROM auth").rows()).containsExactly("2020-01-02");
    }

    @Test
    void rowsReceivedLiveAgeFromTheirArrival() throws Exception {
        ingestLogins("--sensor=a", "2020-01-01T09");
        for (int hour = 10; hour < 12; hour++) {
            Path log = Files.writeString(
                    folder.resolve("slow" + hour),
                    "2020-01-01T" + hour
                            + ":00:00+00:00 slow sshd[1]: Failed password for ada from 192.0.2.7 port 4000 ssh2\n");
            try (RunningServer collector = new RunningServer(
                    folder, "collect", "--sensor=a", "--roll=1s", "--no-detect", "--follow", log.toString())) {
                collector.awaitRows("SELECT count(*) FROM auth", Integer.toString(hour - 8));
                collector.stop();
            }
        }
        run("compact").expect(0);
        run("protect", "--encrypt", "auth.src_port=addresses").expect(0);

        run("expire", "--older-than", "90d").expect(0);
        assertThat(sql("SELECT host, count(*) FROM auth JOIN sources USING (source_id) GROUP BY 1")
                        .rows())
                .containsExactly("slow\t2");

        run("expire", "--older-than", Instant.now().toString()).expect(0);
        assertThat(sql("SELECT count(*) FROM auth").rows()).containsExactly("0");
    }

    @Test
    void neitherRunsWithoutItsKeys() throws IOException {
        ingestLogins("--sensor=a", "2020-01-01T10");
        ingestLogins("--sensor=a", "2020-01-01T11");
        Files.move(folder.resolve("keystore"), folder.resolve("aside"));

        assertThat(run("compact").expect(1).err()).contains("cannot get the key");
        assertThat(run("expire", "--older-than", "1d").expect(1).err()).contains("cannot get the key");
        assertThat(sql("SELECT count(*) FROM auth").rows()).containsExactly("2");
    }

    private void ingestLogins(String option, String... hours) throws IOException {
        List<String> lines = Stream.of(hours)
                .map(hour -> hour + ":00:00+00:00 web sshd[1]: Failed password for u" + hour.hashCode()
                        + " from 192.0.2.7 port 4000 ssh2")
                .toList();
        run(
                        "ingest",
                        option,
                        Files.write(folder.resolve(hours[0] + ".log"), lines).toString())
                .expect(0);
    }

    private Outcome sql(String query) {
        return run("sql", "--format=tsv", query).expect(0);
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
