package dev.tracevault.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.ApiClient;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Asks the running server for its routes, so a new route is checked without a change here. */
class RoutesTest {
    private static final List<String> STATIC_FILES = List.of("GET /", "GET /static/<name>");
    private static final String METRICS = "GET /metrics";

    private static ServerHarness server;
    private static List<String> dataRoutes;

    @BeforeAll
    static void start(@TempDir Path folder) {
        server = new ServerHarness(folder).start();
        dataRoutes = server.routes().stream()
                .filter(route -> !STATIC_FILES.contains(route))
                .toList();
        assertThat(dataRoutes).contains("POST /api/sql", "PUT /api/push", METRICS);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void everyRouteButTheDashboardsFilesNeedsAToken() throws Exception {
        for (ApiClient client : List.of(server.client(null), server.client("a-wrong-token"))) {
            for (String route : dataRoutes) {
                assertThat(client.statusOf(route)).as(route).isEqualTo(401);
            }
            assertThat(client.statusOf("GET /api/never")).isEqualTo(404);
            assertThat(client.statusOf("GET /")).isEqualTo(200);
            assertThat(client.statusOf("GET /static/app.js")).isEqualTo(200);
        }
    }

    @Test
    void theMetricsTokenReadsMetricsAndNothingElse() throws Exception {
        for (String route : dataRoutes) {
            assertThat(server.client(ServerHarness.METRICS_TOKEN).statusOf(route))
                    .as(route)
                    .isEqualTo(route.equals(METRICS) ? 200 : 403);
        }
        assertThat(server.client(ServerHarness.FULL_TOKEN).statusOf(METRICS)).isEqualTo(200);
        assertThat(server.client(ServerHarness.MASKED_TOKEN).statusOf(METRICS)).isEqualTo(403);
        assertThat(server.client(ServerHarness.PUSH_TOKEN).statusOf(METRICS)).isEqualTo(403);
    }
}
