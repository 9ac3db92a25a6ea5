package dev.tracevault.vault;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

final class HdfsVaultTest extends RemoteVaultContract {
    private static MiniDFSCluster cluster;

    @BeforeAll
    static void start(@TempDir Path storage) throws IOException {
        cluster = new MiniDFSCluster.Builder(new Configuration(), storage.toFile()).build();
        cluster.waitActive();
    }

    @AfterAll
    static void stop() {
        cluster.shutdown();
    }

    @Override
    String newPlace() {
        return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + "/" + home.getFileName();
    }
}
