package dev.tracevault.cluster.spi;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options of {@code cluster up}. A null option keeps the value that is saved in the cluster's folder, or takes its
 * default.
 *
 * @param address this machine's address
 * @param join the master's address
 * @param port the first of the master's ports
 * @param settings Hadoop and Spark settings, by name
 */
public record ClusterOptions(
        @Nullable Role role,
        @Nullable String address,
        @Nullable String join,
        @Nullable Integer port,
        @Nullable Integer dataNodes,
        @Nullable Integer nodeManagers,
        Map<String, String> settings) {
    public enum Role {
        /** All daemons run on this machine, and listen on loopback. */
        SINGLE,
        MASTER,
        WORKER
    }
}
