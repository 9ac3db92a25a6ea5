package dev.tracevault.cli;

import static dev.tracevault.testing.DuckDbWork.ENDLESS_AFTER_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.DuckDbWork;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A federated query ends on the peers when the command that asked for it ends. */
@Tag("slow")
class FederatedCancelTest {
    @TempDir
    Path folder;

    @Test
    void aPeerEndsItsViewWhenTheAskerGoesAway() throws Exception {
        Map<String, String> environment = Map.of("TRACEVAULT_KEYSTORE", folder + "/keystore");
        Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], "init")
                .expect(0);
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
}
