package dev.tracevault.cluster.spi;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What was asked of {@code cluster up}. Whatever is null stays as the folder remembers it, or takes its default.
 *
 * @param address this machine's
 * @param join the master's address
 * @param port the first of the master's ports
 * @param settings Hadoop's and Spark's, by name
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
        /** Every daemon, on loopback. */
        SINGLE,
        MASTER,
        WORKER
    }
}
