package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.AuthLines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --reports DIR}. */
class UsersReportsTest {
    private static final String REPORT = """
            -- description: Who failed to log in, 100% ${env:PATH}
            -- parameter: by choice = who: What to count by, 100%
            --   who: user_name
            --   where: src_ip
            -- parameter: limit count = 5: How many rows to show
            -- chart: bars failures

            SELECT ${by}, sum(attempts) AS failures
            FROM auth
            GROUP BY ${by}
            ORDER BY failures DESC, ${by}
            LIMIT ${limit};
            """;

    @TempDir
    Path folder;

    private Path file;
    private String option;

    @BeforeEach
    void writeAReport() throws IOException {
        file = Files.writeString(
                Files.createDirectory(folder.resolve("reports")).resolve("failed.sql"), REPORT);
        option = "--reports=" + file.getParent();
    }

    @Test
    void itIsListedAndHasHelp() {
        assertThat(run("report", "--format=tsv", option).rows())
                .anyMatch(row -> row.startsWith("top\t"))
                .endsWith("failed\tWho failed to log in, 100% ${env:PATH}");
        assertThat(run("report", option, "--help").expect(0).out()).contains("failed", "--reports");
        assertThat(run("report", "failed", "--help", option).expect(0).out())
                .contains("100% ${env:PATH}", "--by", "by, 100%:", "one of who, where", "--host");
        assertThat(run("report", "failed").expect(2).err()).contains("there is no report 'failed'");
    }

    @Test
    void itTakesItsParametersAndFiltersAndShowsSqlThatRuns() {
        ingestLogins();
        assertThat(run("report", "--reports", file.getParent().toString(), "failed", "--format=tsv")
                        .rows())
                .containsExactly("ann\t1", "bob\t1");
        assertThat(run("report", "failed", option, "--by=where", "--format=tsv").rows())
                .containsExactly("192.0.2.7\t2");
        assertThat(run("report", "failed", option, "--limit=1").expect(0).err()).contains("Only the first 1 row");
        assertThat(run("report", "failed", option, "--masked", "--format=json")
                        .expect(0)
                        .out())
                .isEqualToIgnoringWhitespace("{\"user_name\": null, \"failures\": 2}");
        String sql = run("report", "failed", option, "--user=bob", "--show-sql")
                .expect(0)
                .out();
        assertThat(run("sql", "--format=tsv", sql).rows()).containsExactly("bob\t1");
        assertThat(run("report", "failed", option, "--by=1;DROP").expect(2).err())
                .contains("--by must be one of who, where");
    }

    @Test
    void aChartOfAColumnThatItLacksIsPointedOut() throws IOException {
        ingestLogins();
        Files.writeString(file, REPORT.replace("bars failures", "bars failure"));

        assertThat(run("report", "failed", option).expect(0).err()).contains("chart of failure,");
    }

    @Test
    void itMayReplaceABuiltInReportAndComeFromAWindowsEditor() throws IOException {
        ingestLogins();
        String edited =
                ("-- Ann's report\n\n" + REPORT.replace("description: ", "Description:")).replace("\n", " \r\n");
        Files.writeString(file.resolveSibling("Top.SQL"), "\uFEFF" + edited);
        assertThat(run("report", "top", option, "--format=tsv").rows()).containsExactly("ann\t1", "bob\t1");

        Files.writeString(file, edited, UTF_16);
        assertThat(run("report", option).expect(1).err()).contains(file + " must be UTF-8 text");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            -- description | -- title       | it needs a line '-- description: ...'
            limit count    | limit integer  | line 5: a parameter's type is choice, count
            limit count    | limit number   | line 5: the parameter limit must have the type count
            limit count    | by count       | line 5: the parameter by is declared twice
            limit count    | host count     | line 5: every report has --host already
            5: How         | 5 How          | line 5: expected '-- parameter: NAME TYPE = DEFAULT: DESCRIPTION'
            = who          | = when         | line 2: the default must be one of who, where, not 'when'
            --   who       | -- who         | line 2: list the choices
            bars           | pie            | line 6: expected '-- chart: bars COLUMN'
            chart: bars    | window: hourly | line 6: its window must be a number of seconds
            ${limit}       | ${most}        | line 12: ${most} is not one of its parameters
            FROM auth      | -- when by: x  | line 9: each word must be one of who, where, not 'x'
            FROM auth      | -- when on: x  | line 9: '-- when' names on, which is not a parameter
            -- chart: bars | -- parameter: format count = 1: | every report has --format already
            """)
    void aMistakeIsToldWithItsFileAndLine(String right, String wrong, String message) throws IOException {
        Files.writeString(file, REPORT.replace(right, wrong));
        assertThat(run("report", option).expect(1).err()).contains(file + " is not a report: " + message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT nonsense FROM auth", "FROM read_text('FILE')", "COPY auth TO 'FILE.csv'"})
    void sqlThatIsWrongOrReachesOutsideFailsWithTheFilesName(String sql) throws IOException {
        run("init").expect(0);
        Files.writeString(file, "-- description: Wrong\n" + sql.replace("FILE", file.toString()));
        assertThat(run("report", "failed", option).expect(1).err()).contains("the report in " + file + " failed");
        assertThat(Path.of(file + ".csv")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"serve", "collect --serve"})
    void serversOfferIt(String command) throws Exception {
        ingestLogins();
        try (RunningServer server = new RunningServer(folder, (command + " --listen=0 " + option).split(" "))) {
            assertThat(server.client(RunningServer.FULL_TOKEN)
                            .call("GET /api/reports/failed?by=where", "")
                            .body())
                    .contains("[[\"192.0.2.7\",2]]");
        }
    }

    @Test
    void theCollectorCanKeepIt() throws Exception {
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--syslog=0", option, "--keep-report=counts=failed by=where")) {
            collector.send("syslog on udp", AuthLines.failedLogin("ann").getBytes(UTF_8));
            collector.stop();
            assertThat(collector.sql("SELECT src_ip, failures FROM counts")).containsExactly("192.0.2.7\t1");
        }
    }

    private void ingestLogins() {
        byte[] log = (AuthLines.failedLogin("ann") + AuthLines.failedLogin("bob")).getBytes(UTF_8);
        Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), log, "ingest", "-")
                .expect(0);
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
