package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Compatibility;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTokenTest {
    private static final String METRICS = "GET /metrics";

    @Test
    void itReadsMetricsAndNothingElse(@TempDir Path folder) throws Exception {
        try (RunningServer server = new RunningServer(folder, "collect", "--listen=127.0.0.1:0", "--serve")) {
            int port = server.port("uploads on");
            for (String route : Compatibility.recorded("routes")) {
                assertThat(new ApiClient(port, RunningServer.METRICS_TOKEN).statusOf(route))
                        .as(route)
                        .isEqualTo(route.equals(METRICS) ? 200 : 403);
            }
            assertThat(new ApiClient(port, RunningServer.FULL_TOKEN).statusOf(METRICS))
                    .isEqualTo(200);
            assertThat(new ApiClient(port, RunningServer.MASKED_TOKEN).statusOf(METRICS))
                    .isEqualTo(403);
            assertThat(new ApiClient(port, RunningServer.PUSH_TOKEN).statusOf(METRICS))
                    .isEqualTo(403);
            assertThat(server.messages()).doesNotContain(RunningServer.METRICS_TOKEN);
        }
    }
}
