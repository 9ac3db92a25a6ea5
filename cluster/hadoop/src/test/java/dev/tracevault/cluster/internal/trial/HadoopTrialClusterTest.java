package dev.tracevault.cluster.internal.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.cluster.spi.ClusterOptions;
import dev.tracevault.model.TracevaultException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HadoopTrialClusterTest {
    @TempDir
    Path folder;

    @Test
    void downSparesAProcessThatHasTakenADaemonsId() throws Exception {
        ClusterLayout.of(Optional.empty(), options(null, null, Map.of())).write(folder.resolve("cluster.properties"));
        Process stranger = new ProcessBuilder("sleep", "600").start();
        try {
            Files.writeString(folder.resolve("namenode.pid"), stranger.pid() + "\n");
            assertThat(new HadoopTrialCluster().down(folder)).isZero();
            assertThat(stranger.isAlive()).isTrue();
        } finally {
            stranger.destroy();
        }
    }

    @Test
    void refusesWhatCannotWorkBeforeStartingAnything() throws Exception {
        Path state = folder.resolve("state");
        assertRefused(state, options(null, null, Map.of("dfs.blocksize", "1000")), "multiple of 512");
        assertRefused(state, options(ClusterOptions.Role.MASTER, null, Map.of()), "give --address");
        assertRefused(folder.resolve("a b"), options(null, null, Map.of()), "Hadoop cannot run in");
        assertRefused(folder, options(null, null, Map.of()), "holds other files");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertRefused(state, options(null, taken.getLocalPort(), Map.of()), "is in use");
        }
        assertThatThrownBy(() -> new HadoopTrialCluster().environment(state)).hasMessageContaining("no cluster in");
    }

    private static void assertRefused(Path state, ClusterOptions options, String message) {
        assertThatThrownBy(() -> new HadoopTrialCluster().up(state, options, notice -> {}))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContaining(message);
    }

    private static ClusterOptions options(ClusterOptions.Role role, Integer port, Map<String, String> settings) {
        return new ClusterOptions(role, null, null, port, null, null, settings);
    }
}
