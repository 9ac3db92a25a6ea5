package dev.tracevault.cluster.internal.trial;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.apache.hadoop.shaded.io.netty.channel.socket.nio.NioServerSocketChannel;

/**
 * Makes Hadoop's shuffle service listen on one address. The service would listen on every interface and has no setting
 * to change that, so the {@code mapreduce} module substitutes this class for its Netty channel.
 */
public final class ShuffleChannel extends NioServerSocketChannel {
    static final String ADDRESS_PROPERTY = "tracevault.shuffle.address";

    @Override
    protected void doBind(SocketAddress asked) throws Exception {
        super.doBind(new InetSocketAddress(
                System.getProperty(ADDRESS_PROPERTY, "127.0.0.1"), ((InetSocketAddress) asked).getPort()));
    }
}
