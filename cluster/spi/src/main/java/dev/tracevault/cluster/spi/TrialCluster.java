package dev.tracevault.cluster.spi;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * HDFS and YARN daemons on this machine, with their state in a folder. ServiceLoader finds the implementation, which is
 * in cluster/hadoop.
 */
public interface TrialCluster {
    /** One daemon's row in the status. It has no process id if it is not running. */
    record DaemonState(String name, OptionalLong pid, Path log) {}

    /**
     * The state of HDFS or of YARN.
     *
     * @param nodeKind what the service calls a worker, such as "DataNode"
     * @param nodes how many workers have joined; empty if the service does not answer
     */
    record ServiceState(String name, String address, String nodeKind, OptionalInt nodes, String webAddress) {}

    /** Starts the daemons that are not running, and returns once the cluster takes work. */
    void up(Path folder, ClusterOptions options, Consumer<String> notices) throws IOException;

    List<DaemonState> daemons(Path folder) throws IOException;

    /** Asks HDFS and YARN how many nodes have joined them. */
    List<ServiceState> services(Path folder) throws IOException;

    /** Stops the daemons, and returns how many were running. */
    int down(Path folder) throws IOException;

    /** The variables that point a command at the cluster. */
    Map<String, String> environment(Path folder) throws IOException;

    /**
     * Runs Hadoop's file shell on the process's standard streams, and returns its status.
     *
     * @param folder null for the cluster that HADOOP_CONF_DIR describes
     */
    int fileShell(@Nullable Path folder, List<String> arguments) throws IOException;
}
