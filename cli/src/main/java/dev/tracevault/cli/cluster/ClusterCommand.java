package dev.tracevault.cli.cluster;

import dev.tracevault.cli.options.EngineOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.cluster.spi.TrialCluster;
import dev.tracevault.model.EnvironmentPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        description = "Run HDFS and YARN on this machine, to try tracevault on a cluster.",
        subcommands = {
            ClusterUpCommand.class,
            ClusterStatusCommand.class,
            ClusterDownCommand.class,
            ClusterEnvCommand.class,
            ClusterFsCommand.class
        })
public final class ClusterCommand {
    @Option(
            names = "--dir",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description =
                    "Its settings, data and logs (default: TRACEVAULT_CLUSTER, or ~/.local/state/tracevault/cluster).")
    private @Nullable Path folder;

    TrialCluster cluster() {
        return EngineOptions.fromCluster(TrialCluster.class);
    }

    /** Returns one line for HDFS and one for YARN, with the service's addresses and its number of nodes. */
    List<String> describeServices(Path clusterFolder) throws IOException {
        return cluster().services(clusterFolder).stream()
                .map(ClusterCommand::describe)
                .toList();
    }

    boolean namesFolder() {
        return folder != null;
    }

    Path folder(Console console) {
        EnvironmentPaths paths = new EnvironmentPaths(console.environment());
        return Optional.ofNullable(folder)
                .or(() -> paths.of("TRACEVAULT_CLUSTER"))
                .orElseGet(() -> paths.stateFolder().resolve("tracevault/cluster"))
                .toAbsolutePath()
                .normalize();
    }

    private static String describe(TrialCluster.ServiceState service) {
        String nodes = service.nodes().isPresent()
                ? Units.count(service.nodes().getAsInt(), service.nodeKind())
                : "not answering";
        return service.name() + ": " + service.address() + ", " + nodes + ", " + service.webAddress();
    }
}
