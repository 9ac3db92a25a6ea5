package dev.tracevault.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.testing.ApiClient;
import dev.tracevault.testing.AuthLines;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports and findings in the table {@code audit}. */
class AuditTest {
    private static final String COUNTS =
            "SELECT role, client_ip, action, request, count(*) FROM audit GROUP BY ALL ORDER BY ALL";

    @TempDir
    Path folder;

    private ServerHarness server;

    @BeforeEach
    void makeAVault() throws Exception {
        server = new ServerHarness(folder).ingestLog(AuthLines.failedLogin("alice"));
    }

    @Test
    void everyAnswerHasARowAndManyShareACommit() throws Exception {
        try (ServerHarness running = server.start()) {
            ApiClient full = running.client(ServerHarness.FULL_TOKEN);
            for (int panel = 0; panel < 40; panel++) {
                assertThat(full.call("GET /api/reports/logins?host=192.0.2.0%2F24", "")
                                .statusCode())
                        .isEqualTo(200);
            }
            assertThat(running.client(ServerHarness.MASKED_TOKEN).statusOf("GET /api/findings"))
                    .isEqualTo(200);
            assertThat(full.call("POST /api/sql", "{\"query\": \"SELECT count(*) FROM audit\"}")
                            .body())
                    .contains("[[42]]");
            assertThat((Integer) JSON.std
                            .mapFrom(full.call("GET /api/status", "").body())
                            .get("commits"))
                    .isLessThan(10);
            assertThat(full.statusOf("GET /api/reports/top")).isEqualTo(200);
        }

        assertThat(server.sql(COUNTS))
                .containsExactly(
                        "full\t127.0.0.1\treport\tlogins host=192.0.2.0/24\t40",
                        "full\t127.0.0.1\treport\ttop\t1",
                        "full\t127.0.0.1\tsql\tSELECT count(*) FROM audit\t1",
                        "masked\t127.0.0.1\tfindings\tfindings\t1");
    }

    @Test
    void withoutAJournalEachAnswerWaitsForACommit() throws Exception {
        Files.writeString(folder.resolve("vault/_audit"), "a file in the folder's way");
        try (ServerHarness running = server.start()) {
            assertThat(running.client(ServerHarness.FULL_TOKEN).statusOf("GET /api/reports/top"))
                    .isEqualTo(200);
            assertThat(server.sql(COUNTS)).containsExactly("full\t127.0.0.1\treport\ttop\t1");
        }
    }

    @Test
    void aDamagedJournalIsKeptAndLeavesARow() throws Exception {
        Path journal = Files.createDirectories(folder.resolve("vault/_audit/0")).resolve("1.journal");
        Files.write(journal, new byte[100]);
        try (ServerHarness running = server.start()) {
            assertThat(running.sql("SELECT action FROM audit")).containsExactly("gap");
            assertThat(Path.of(journal + ".damaged")).hasSize(100);
        }
    }
}
