package dev.tracevault.cluster.internal.trial;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Asks the NameNode and the ResourceManager which nodes have joined. A result is empty if the daemon does not answer.
 */
final class MasterClient {
    private final Configuration settings;

    MasterClient(Configuration cluster) {
        settings = new Configuration(cluster);
        settings.setInt("ipc.client.connect.max.retries", 0);
        settings.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
        settings.setInt("ipc.client.connect.timeout", 5000);
        settings.setInt("ipc.client.rpc-timeout.ms", 20_000);
        settings.setInt("yarn.resourcemanager.connect.max-wait.ms", 1);
        settings.setInt("yarn.resourcemanager.connect.retry-interval.ms", 1);
    }

    /** The host of each live DataNode. */
    Optional<List<String>> dataNodes() {
        try (DistributedFileSystem hdfs = hdfs()) {
            return Optional.of(Stream.of(hdfs.getDataNodeStats(DatanodeReportType.LIVE))
                    .map(node -> node.getHostName())
                    .toList());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The address of each running NodeManager. */
    Optional<List<String>> nodeManagers() {
        try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(settings);
            yarn.start();
            return Optional.of(yarn.getNodeReports(NodeState.RUNNING).stream()
                    .map(node -> node.getNodeId().getHost())
                    .toList());
        } catch (IOException | YarnException e) {
            return Optional.empty();
        }
    }

    /**
     * Creates the user's home folder in HDFS, which relative paths start from. Returns false while HDFS accepts no
     * writes.
     */
    boolean makeHomeFolder() {
        try (DistributedFileSystem hdfs = hdfs()) {
            return !hdfs.setSafeMode(SafeModeAction.GET) && hdfs.mkdirs(hdfs.getHomeDirectory());
        } catch (IOException e) {
            return false;
        }
    }

    static long countAt(String address, Optional<List<String>> hosts) {
        InetAddress wanted = new InetSocketAddress(address, 0).getAddress();
        return hosts.map(all -> all.stream()
                        .filter(host -> Objects.equals(wanted, new InetSocketAddress(host, 0).getAddress()))
                        .count())
                .orElse(-1L);
    }

    private DistributedFileSystem hdfs() throws IOException {
        return (DistributedFileSystem) FileSystem.newInstance(settings);
    }
}
