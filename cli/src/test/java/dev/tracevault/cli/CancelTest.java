package dev.tracevault.cli;

import static dev.tracevault.cli.DuckDbWork.ENDLESS;
import static dev.tracevault.cli.DuckDbWork.ENDLESS_AFTER_ROWS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A served query ends, and frees its slot, once nobody wants its answer. */
class CancelTest {
    @TempDir
    Path folder;

    @BeforeEach
    void makeAVault() {
        Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], "init")
                .expect(0);
    }

    @Test
    void aTimeoutEndsAQueryAfterItsFirstRows() throws Exception {
        try (RunningServer server = new RunningServer(folder, "serve", "--listen=0", "--query-timeout=2s")) {
            assertThat(clientOf(server)
                            .call("POST /api/sql", body(ENDLESS_AFTER_ROWS, "slow"))
                            .statusCode())
                    .isEqualTo(408);
            DuckDbWork.awaitQueries(0);
        }
    }

    @Test
    void deleteEndsQueriesThatRunAndQueriesThatWait() throws Exception {
        try (RunningServer server = serve()) {
            ApiClient client = clientOf(server);
            List<FutureTask<Integer>> running = new ArrayList<>();
            for (int id = 0; id < 3; id++) {
                running.add(start(client, ENDLESS_AFTER_ROWS, "q" + id));
            }
            DuckDbWork.awaitFetches(3);
            FutureTask<Integer> waiting = start(client, "SELECT 1", "waiting");
            RunningServer.await(() -> client.statusOf("DELETE /api/sql/waiting") == 204, () -> "it never came");
            RunningServer.await(waiting::isDone, () -> "it still waits for a slot");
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
        try (RunningServer server = serve("--rules=" + rules)) {
            try (Socket afterRows = connect(server);
                    Socket beforeRows = connect(server);
                    Socket findings = connect(server)) {
                send(afterRows, "POST /api/sql", body(ENDLESS_AFTER_ROWS, "after"));
                DuckDbWork.awaitFetches(1);
                send(beforeRows, "POST /api/sql", body(ENDLESS, "before"));
                send(findings, "GET /api/findings", "");
                DuckDbWork.awaitQueries(3);
            }
            DuckDbWork.awaitQueries(0);
            assertThat(start(clientOf(server), "SELECT 1", "next").get()).isEqualTo(200);
        }
    }

    @Test
    @Tag("slow")
    void aPeerEndsItsViewWhenTheAskerGoesAway() throws Exception {
        Map<String, String> environment = Map.of("TRACEVAULT_KEYSTORE", folder + "/keystore");
        Outcome.of(environment, new byte[0], "peer", "init", folder + "/ca").expect(0);
        for (String name : List.of("site", "asker")) {
            Outcome.of(environment, new byte[0], "peer", "invite", folder + "/ca", name, "--out", folder + "/" + name)
                    .expect(0);
        }
        try (RunningServer peer = new RunningServer(
                folder,
                "peer",
                "run",
                "--identity=" + folder + "/site",
                "--listen=0",
                "--view=endless=" + ENDLESS_AFTER_ROWS)) {
            try (RunningServer asker = new RunningServer(
                    folder,
                    "sql",
                    "--federated",
                    "--identity=" + folder + "/asker",
                    "--via=127.0.0.1:" + peer.port("listening on"),
                    "SELECT max(x) FROM endless")) {
                DuckDbWork.awaitFetches(1);
                assertThat(asker.messages()).isEmpty();
            }
            DuckDbWork.awaitQueries(0);
        }
    }

    /** With a timeout that no test outlasts. */
    private RunningServer serve(String... options) {
        List<String> arguments = new ArrayList<>(List.of("serve", "--listen=0", "--query-timeout=1h", "--threads=1"));
        arguments.addAll(List.of(options));
        return new RunningServer(folder, arguments.toArray(String[]::new));
    }

    private static ApiClient clientOf(RunningServer server) throws Exception {
        return new ApiClient(server.port("listening on"), RunningServer.MASKED_TOKEN);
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

    private static Socket connect(RunningServer server) throws Exception {
        return new Socket(InetAddress.getLoopbackAddress(), server.port("listening on"));
    }

    private static void send(Socket socket, String route, String body) throws IOException {
        socket.getOutputStream()
                .write((route + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + RunningServer.MASKED_TOKEN
                                + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                        .getBytes(UTF_8));
    }
}
