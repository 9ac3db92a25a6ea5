package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.ApiClient;
import dev.tracevault.testing.DuckDbWork;
import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options and the printed text of {@code serve}. The web server's own module tests the API. */
class ServeCommandTest {
    @TempDir
    Path folder;

    @Test
    void itsOptionsReachTheApiAndItPrintsNoTokenFromTheEnvironment() throws Exception {
        run("init").expect(0);
        Path rules = Files.createDirectory(folder.resolve("rules"));
        Files.writeString(
                rules.resolve("mine.sql"),
                "-- description: My own rule\n-- severity: low\n\nSELECT host AS subject, ts FROM auth");
        try (RunningServer server = new RunningServer(
                folder,
                "serve",
                "--listen=0",
                "--query-timeout=4s",
                "--query-memory=100M",
                "--max-rows=2",
                "--server-name=vault.example",
                "--rules=" + rules)) {
            ApiClient client = server.client(RunningServer.FULL_TOKEN);
            assertThat(sql(client, "FROM range(3)")).contains("[[0],[1]],\"truncated\":true");
            assertThat(sql(client, DuckDbWork.ENDLESS)).contains("more than 4 s");
            assertThat(sql(client, "SELECT length(list(range)) FROM range(30000000)"))
                    .contains("memory");
            assertThat(server.client(RunningServer.MASKED_TOKEN)
                            .call("GET /api/findings", "")
                            .body())
                    .contains("My own rule");
            assertThat(Outside.run(
                            "curl",
                            "-s",
                            "--noproxy",
                            "*",
                            "-H",
                            "Host: vault.example",
                            "http://127.0.0.1:" + client.port()))
                    .anyMatch(line -> line.contains("<html"));
            server.stop();
            assertThat(server.messages()).doesNotContain(RunningServer.FULL_TOKEN, RunningServer.MASKED_TOKEN);
        }
    }

    @Test
    void plainHttpOffLoopbackMustBeAskedFor() {
        assertThat(run("serve", "--listen", "0.0.0.0:0").expect(2).err()).contains("--no-tls");
    }

    @Test
    void theDemoCanServeItsVault() throws Exception {
        try (RunningServer server =
                new RunningServer(folder, "demo", "--dir", folder.toString(), "--serve", "--listen=0")) {
            assertThat(server.client(RunningServer.FULL_TOKEN)
                            .call("GET /api/reports/logins", "")
                            .body())
                    .contains(Incident.ATTACKER);
        }
    }

    private static String sql(ApiClient client, String query) throws Exception {
        return client.call("POST /api/sql", "{\"query\": \"" + query + "\"}").body();
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
