package dev.tracevault.http;

import static dev.tracevault.testing.DuckDbWork.ENDLESS;
import static dev.tracevault.testing.DuckDbWork.ENDLESS_AFTER_ROWS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.testing.ApiClient;
import dev.tracevault.testing.Await;
import dev.tracevault.testing.DuckDbWork;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A served query ends, and frees its slot, once nobody wants its answer. */
class CancelTest {
    @TempDir
    Path folder;

    private ServerHarness server;

    @BeforeEach
    void makeAVault() {
        server = new ServerHarness(folder);
        server.timeLimit = Duration.ofHours(1);
    }

    @Test
    void aTimeoutEndsAQueryAfterItsFirstRows() throws Exception {
        server.timeLimit = Duration.ofSeconds(2);
        try (ServerHarness started = server.start()) {
            assertThat(started.client(ServerHarness.MASKED_TOKEN)
                            .call("POST /api/sql", body(ENDLESS_AFTER_ROWS, "slow"))
                            .statusCode())
                    .isEqualTo(408);
            DuckDbWork.awaitQueries(0);
        }
    }

    @Test
    void deleteEndsQueriesThatRunAndQueriesThatWait() throws Exception {
        try (ServerHarness started = server.start()) {
            ApiClient client = started.client(ServerHarness.MASKED_TOKEN);
            List<FutureTask<Integer>> running = new ArrayList<>();
            for (int id = 0; id < 3; id++) {
                running.add(start(client, ENDLESS_AFTER_ROWS, "q" + id));
            }
            DuckDbWork.awaitFetches(3);
            FutureTask<Integer> waiting = start(client, "SELECT 1", "waiting");
            Await.until(() -> client.statusOf("DELETE /api/sql/waiting") == 204, () -> "it never came");
            Await.until(waiting::isDone, () -> "it still waits for a slot");
            assertThat(waiting.get()).isEqualTo(409);

            for (int id = 0; id < 3; id++) {
                assertThat(client.statusOf("DELETE /api/sql/q" + id)).isEqualTo(204);
                assertThat(running.get(id).get()).isEqualTo(409);
            }
            DuckDbWork.awaitQueries(0);
            assertThat(start(client, "SELECT 1", "next").get()).isEqualTo(200);
        }
    }

    @Test
    void aClientThatGoesAwayEndsItsSqlAndItsRules() throws Exception {
        Path rules = Files.createDirectory(folder.resolve("rules"));
        Files.writeString(
                rules.resolve("endless.sql"),
                "-- description: Never ends\n-- severity: low\n-- technique: T1048\n\n"
                        + "SELECT n::VARCHAR AS subject, TIMESTAMP '2026-01-01' AS ts FROM (" + ENDLESS + ")\n\n"
                        + "-- evidence\nSELECT 1\n");
        server.ruleFolders = List.of(rules);
        try (ServerHarness started = server.start()) {
            try (Socket afterRows = connect();
                    Socket beforeRows = connect();
                    Socket findings = connect()) {
                send(afterRows, "POST /api/sql", body(ENDLESS_AFTER_ROWS, "after"));
                DuckDbWork.awaitFetches(1);
                send(beforeRows, "POST /api/sql", body(ENDLESS, "before"));
                send(findings, "GET /api/findings", "");
                DuckDbWork.awaitQueries(3);
            }
            DuckDbWork.awaitQueries(0);
            assertThat(start(started.client(ServerHarness.MASKED_TOKEN), "SELECT 1", "next")
                            .get())
                    .isEqualTo(200);
        }
    }

    private static FutureTask<Integer> start(ApiClient client, String query, String id) {
        FutureTask<Integer> status = new FutureTask<>(
                () -> client.call("POST /api/sql", body(query, id)).statusCode());
        new Thread(status).start();
        return status;
    }

    private static String body(String query, String id) throws IOException {
        return JSON.std.asString(Map.of("query", query, "id", id));
    }

    private Socket connect() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), server.port());
    }

    private static void send(Socket socket, String route, String body) throws IOException {
        socket.getOutputStream()
                .write((route + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + ServerHarness.MASKED_TOKEN
                                + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                        .getBytes(UTF_8));
    }
}
