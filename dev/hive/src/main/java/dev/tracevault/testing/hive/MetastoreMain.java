package dev.tracevault.testing.hive;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore over Derby in memory. Hive's own main method would listen on every interface. */
public final class MetastoreMain {
    private MetastoreMain() {}

    public static void main(String[] arguments) throws Exception {
        HiveConf settings = new HiveConf();
        settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        settings.set("datanucleus.schema.autoCreateAll", "true");
        settings.set("hive.metastore.schema.verification", "false");
        settings.set(
                "hive.metastore.warehouse.dir", "file:" + Path.of("warehouse").toAbsolutePath());
        var handler = HiveMetaStore.newRetryingHMSHandler("test", settings, false);
        TServerSocket socket = new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        System.out.println("listening on port " + socket.getServerSocket().getLocalPort());
        new TThreadPoolServer(new TThreadPoolServer.Args(socket)
                        .processor(new TUGIBasedProcessor<>(handler))
                        .transportFactory(new TUGIContainingTransport.Factory()))
                .serve();
    }
}
