package dev.tracevault.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.AuthLines;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reports from a user's folder, through the API. */
class UsersReportsApiTest {
    private static final Map<String, String> REPORTS = Map.of(
            "who", "-- parameter: limit count = 5: Rows\nSELECT user_name FROM auth ORDER BY 1 LIMIT ${limit};",
            "unique", "SELECT uuid()::VARCHAR",
            "writes", "CREATE TABLE t AS SELECT 1",
            "two", "SELECT 1; SELECT 2",
            "settings", "FROM duckdb_settings()");

    private static ServerHarness server;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        Path reports = Files.createDirectory(folder.resolve("reports"));
        for (Map.Entry<String, String> report : REPORTS.entrySet()) {
            Files.writeString(reports.resolve(report.getKey() + ".sql"), "-- description: Mine\n" + report.getValue());
        }
        server = new ServerHarness(folder).ingestLog(AuthLines.failedLogin("alice") + AuthLines.failedLogin("bob"));
        server.reportFolders = List.of(reports);
        server.start();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aReportIsListedAndTakesParametersAndFilters() throws Exception {
        assertThat(get("").body()).contains("\"who\"", "\"top\"", "Mine");
        assertThat(get("/who?limit=1").body()).contains("[[\"alice\"]],\"truncated\":true");
        assertThat(get("/who?user=bob").body()).contains("[[\"bob\"]]");
        assertThat(get("/who?limit=x").statusCode()).isEqualTo(400);
    }

    @Test
    void theMaskedTokenSeesMasks() throws Exception {
        assertThat(get("/who").body()).contains("[[\"alice\"],[\"bob\"]]");
        assertThat(server.client(ServerHarness.MASKED_TOKEN)
                        .call("GET /api/reports/who", "")
                        .body())
                .contains("[[null],[null]]");
    }

    @Test
    void itsAnswerIsNotCached() throws Exception {
        assertThat(get("/unique").body())
                .contains("rows")
                .isNotEqualTo(get("/unique").body());
    }

    @ParameterizedTest
    @CsvSource({"writes, one statement that reads", "two, one statement that reads", "settings, table functions"})
    void itCanDoNoMoreThanSqlThatIsSentToTheServer(String name, String reason) throws Exception {
        HttpResponse<String> answer = get("/" + name);
        assertThat(answer.statusCode()).isEqualTo(400);
        assertThat(answer.body()).contains(reason);
    }

    private static HttpResponse<String> get(String rest) throws Exception {
        return server.client(ServerHarness.FULL_TOKEN).call("GET /api/reports" + rest, "");
    }
}
