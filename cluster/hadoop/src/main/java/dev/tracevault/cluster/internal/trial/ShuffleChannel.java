package dev.tracevault.cluster.internal.trial;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.apache.hadoop.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;

/**
 * Hadoop's shuffle service listens on every interface, and has no setting for it. The {@code mapreduce} module puts this
 * in the place of its Netty channel.
 */
public final class ShuffleChannel extends NioServerSocketChannel {
    static final String ADDRESS_PROPERTY = "tracevault.shuffle.address";

    @Override
    protected void doBind(SocketAddress asked) throws Exception {
        super.doBind(new InetSocketAddress(
                System.getProperty(ADDRESS_PROPERTY, "127.0.0.1"), ((InetSocketAddress) asked).getPort()));
    }
}
