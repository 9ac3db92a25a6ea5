package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.output.Units;
import dev.tracevault.demo.OfficeCapture;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole commands, in this process. */
class CommandsTest {
    private static final String COUNT_PACKETS = "SELECT sum(packets) FROM flows";

    @TempDir
    Path folder;

    private Path vault;
    private Path keystore;
    private Path capture;

    @BeforeEach
    void writeCapture() throws IOException {
        vault = folder.resolve("vault");
        keystore = folder.resolve("keystore");
        capture = folder.resolve("office.pcap");
        OfficeCapture.write(capture);
    }

    @Test
    void ingestedTrafficMatchesTshark() throws Exception {
        List<String> lengths = Outside.run("tshark", "-n", "-r", capture.toString(), "-Tfields", "-eframe.len");
        long ipBytes = lengths.stream()
                .mapToLong(length -> Long.parseLong(length) - 14)
                .sum();

        Outcome ingest = run("ingest", "--sensor", "büro", capture.toString()).expect(0);

        assertThat(ingest.out()).isEmpty();
        assertThat(ingest.err()).contains(capture + ": " + Units.count(lengths.size(), "record"), "New rows: ");
        assertThat(query("SELECT sensor, sum(packets), sum(bytes) FROM flows GROUP BY 1"))
                .containsExactly("büro\t" + lengths.size() + "\t" + ipBytes);
    }

    @Test
    void secondIngestAddsNothingAndTheKeystoreIsAnnouncedOnce() throws IOException {
        assertThat(ingest().err()).contains("Created the keystore " + keystore, "lose the data");
        List<String> before = query(COUNT_PACKETS);

        Outcome again = runWithInput(Files.readAllBytes(capture), "ingest", "-").expect(0);

        assertThat(again.err()).contains("already ingested").doesNotContain("keystore");
        assertThat(query(COUNT_PACKETS)).isEqualTo(before);
    }

    @Test
    void aSearchSaysWhatItLeftOutOrDidNotFind() {
        ingest();
        String flows = query("SELECT count(*) FROM flows WHERE '192.0.2.11' IN (src_ip, dst_ip)")
                .get(0);

        assertThat(run("search", "192.0.2[.]11", "--summary", "--format", "csv")
                        .expect(0)
                        .out())
                .startsWith("table,events,first_seen,last_seen")
                .contains("\nflows," + flows + ",");
        assertThat(run("search", "192.0.2.11", "--limit", "2").expect(0).err()).contains("first 2 rows");
        assertThat(run("search", "J.Doe").expect(0).err()).contains("the domain 'j.doe' or the user 'J.Doe'");
        assertThat(run("search", "1:LQU9qZlK+B5F3KDmev6m5PMibrg=", "--masked")
                        .expect(3)
                        .err())
                .contains("not searched: connections.community_id");
        run("search", "192.0.2.256").expect(2);
    }

    @Test
    void noAddressOrFileNameIsInTheVaultsBytes() throws Exception {
        run("ingest", "--packets", capture.toString()).expect(0);
        List<String> addresses = query("SELECT DISTINCT src_ip FROM packets");
        assertThat(addresses).contains("192.0.2.11", "2001:db8:20::80");
        List<String> secrets = new ArrayList<>(List.of("office.pcap"));
        for (String address : addresses) {
            secrets.add(address);
            secrets.add(new String(InetAddress.getByName(address).getAddress(), ISO_8859_1));
        }
        try (Stream<Path> paths = Files.walk(vault)) {
            List<Path> files = paths.filter(Files::isRegularFile).toList();
            assertThat(files).anyMatch(file -> file.toString().endsWith(".orc"));
            for (Path file : files) {
                String content = Files.readString(file, ISO_8859_1);
                assertThat(secrets).as("secrets in %s", file).noneMatch(content::contains);
            }
        }
    }

    @Test
    void missingOrWrongKeystoreNamesTheKey() {
        ingest();
        keystore = folder.resolve("other-keystore");
        assertRefusedForWantOfTheAddressesKey();
        assertThat(run("status").expect(0).out()).contains("(missing)", "flows", "2026-01-05T09:");

        run("ingest", "--vault", folder.resolve("other-vault").toString(), capture.toString())
                .expect(0);
        assertRefusedForWantOfTheAddressesKey();
    }

    private void assertRefusedForWantOfTheAddressesKey() {
        Outcome refused = run("sql", "SELECT src_ip FROM flows").expect(1);
        assertThat(refused.out()).isEmpty();
        assertThat(refused.err()).contains("addresses", keystore.toString());
    }

    @Test
    void cutCaptureKeepsItsWholeRecords() throws IOException {
        Files.write(capture, Arrays.copyOf(Files.readAllBytes(capture), 100_001));
        assertThat(run("ingest", capture.toString()).expect(3).err())
                .contains(capture.toString())
                .containsPattern("offset|byte \\d");
        assertThat(Long.parseLong(query(COUNT_PACKETS).get(0))).isGreaterThan(60);
    }

    @Test
    void unreadableInputAloneFailsAndCreatesNothing() throws IOException {
        String notes = Files.writeString(folder.resolve("notes\033[2J.txt"), "Some notes\n")
                .toString();
        assertThat(run("ingest", notes).expect(1).err())
                .contains("notes\\x1b[2J.txt", "text")
                .doesNotContain("\033");
        assertThat(vault).doesNotExist();
        assertThat(keystore).doesNotExist();

        run("ingest", notes, capture.toString()).expect(3);
    }

    @Test
    void argumentsAreTakenLiterally() throws IOException {
        Path list = Files.writeString(folder.resolve("list"), capture.toString());
        assertThat(run("ingest", "@" + list).expect(1).err()).contains("@" + list);
        ingest();
        assertThat(query("SELECT '${user.home} %s'")).containsExactly("${user.home} %s");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ingets",
                "ingest",
                "ingest --threads 0 x",
                "sql --format xml",
                "sql --from soon",
                "sql --from 1h --to 2h",
                "sql --vault=",
                "report nothing",
                "report top --by nothing",
                "report top --limit 1;--",
                "report summary --by src",
                "report --show-sql"
            })
    void wrongUsageExitsWithTwo(String line) {
        Outcome outcome = run(line.isEmpty() ? new String[0] : line.split(" ")).expect(2);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("--help");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "demo ",
                "ingest ",
                "sql ",
                "report ",
                "report top ",
                "status ",
                "init ",
                "keys ",
                "keys export ",
                "verify "
            })
    void helpAndVersionWorkEverywhere(String command) {
        assertThat(run((command + "--help").split(" ")).expect(0).out()).startsWith("Usage: tracevault " + command);
        assertThat(run((command + "--version").split(" ")).expect(0).out()).matches("tracevault \\d+\\.\\d+\\.\\d+\n");
    }

    @Test
    void reportsAreListedAndShownWithoutAVault() {
        assertThat(run("report").expect(0).out()).contains("summary", "traffic", "flows", "top");
        assertThat(run("report", "top", "--help").out()).contains("--by", "--limit", "--from");
        assertThat(run("report", "top", "--limit", "73", "--show-sql").expect(0).out())
                .contains("LIMIT 73");
        assertThat(run("report", "top").expect(1).err()).contains(vault.toString());
    }

    @Test
    void reportTakesItsOwnOptionsAndTheSharedOnes() {
        ingest();
        assertThat(run("report", "top", "--by", "dst", "--limit", "1", "--format", "tsv")
                        .rows())
                .singleElement()
                .asString()
                .startsWith("203.0.113.90\t");
        assertThat(run("report", "--format", "tsv", "top", "--by", "dst", "--to", "2026-01-05T09:05")
                        .rows())
                .isNotEmpty()
                .noneMatch(row -> row.contains("203.0.113.90"));
    }

    @Test
    void statementsOnStandardInputRunUntilOneFails() {
        ingest();
        byte[] script = "SELECT ';' AS a;\nSELECT 2 AS b; SELECT nothing; SELECT 4".getBytes(UTF_8);
        Outcome outcome = runWithInput(script, "sql", "--format", "json").expect(1);
        assertThat(outcome.out().lines()).containsExactly("{\"a\":\";\"}", "{\"b\":2}");
        assertThat(outcome.err()).contains("nothing").doesNotContain(".java:");
        assertThat(run("sql", "--verbose", "SELECT nothing").err()).contains(".java:");
    }

    @Test
    void demoKeepsToItsOwnVaultAndCanBeRepeated() {
        String[] demo = {"demo", "--dir", folder.resolve("demo").toString()};
        Outcome first = run(demo).expect(0);
        assertThat(first.out())
                .contains("report websites", "http://intranet.example.com/old/handbook")
                .containsPattern("203.0.113.90 +443 +backup.example.net")
                .containsPattern("deploy +203.0.113.66 +ssh guessing +\\S+ +9\\d{6}\n");
        assertThat(run(demo).expect(0).out()).isEqualTo(first.out());
        assertThat(vault).doesNotExist();
    }

    private Outcome ingest() {
        return run("ingest", capture.toString()).expect(0);
    }

    private List<String> query(String sql) {
        return run("sql", "--format", "tsv", sql).rows();
    }

    private Outcome run(String... arguments) {
        return runWithInput(new byte[0], arguments);
    }

    private Outcome runWithInput(byte[] input, String... arguments) {
        return Outcome.of(vault, keystore, input, arguments);
    }
}
