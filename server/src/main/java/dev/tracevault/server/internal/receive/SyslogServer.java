package dev.tracevault.server.internal.receive;

import dev.tracevault.model.internal.IpAddress;
import dev.tracevault.server.internal.TlsFiles;
import dev.tracevault.server.internal.health.Tallies;
import dev.tracevault.server.internal.spool.Received;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes syslog over TCP. When it is full, the connection that has gone longest without a message makes room. */
public final class SyslogServer implements Receiver {
    private static final String INPUT = "syslog";
    private static final int MAX_CONNECTIONS = 1000;

    private final Intake intake;
    private final @Nullable SslContext tls;
    private final EventLoopGroup thread = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final InetSocketAddress address;

    /** Used only on the one thread. */
    private final Map<Channel, IpAddress> quietestFirst = new LinkedHashMap<>(16, 0.75f, true);

    public SyslogServer(InetSocketAddress wanted, @Nullable TlsFiles tlsFiles, Intake intake) {
        this.intake = intake;
        this.tls = tlsFiles == null ? null : tlsFiles.forServer();
        ServerBootstrap server = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        accept(channel);
                    }
                });
        try {
            int port = ((InetSocketAddress) server.bind(wanted).sync().channel().localAddress()).getPort();
            this.address = new InetSocketAddress(wanted.getAddress(), port);
        } catch (Exception e) {
            // Netty throws checked exceptions that it does not declare.
            close();
            throw Intake.cannotListen(wanted, e);
        }
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public String description() {
        return INPUT + " on " + (tls == null ? "tcp " : "tls ") + Intake.show(address);
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    }

    private void accept(SocketChannel channel) {
        IpAddress sender = Intake.addressOf(channel.remoteAddress().getAddress());
        if (!intake.admits(INPUT, sender)) {
            hangUp(channel);
            return;
        }
        if (quietestFirst.size() == MAX_CONNECTIONS) {
            refuse(quietestFirst.keySet().iterator().next());
        }
        quietestFirst.put(channel, sender);
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        int port = channel.remoteAddress().getPort();
        channel.pipeline().addLast(new SyslogFrames(), new SimpleChannelInboundHandler<byte[]>() {
            /** While the spool is full this holds up every connection, which makes the senders wait. */
            @Override
            protected void channelRead0(ChannelHandlerContext context, byte[] message) throws InterruptedException {
                if (quietestFirst.get(channel) != null) {
                    intake.put(INPUT, Received.now(Received.Kind.SYSLOG, sender, port, ByteBuffer.wrap(message)));
                }
            }

            @Override
            public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                if (!(cause instanceof IOException)) {
                    refuse(channel);
                }
            }

            @Override
            public void channelInactive(ChannelHandlerContext context) {
                quietestFirst.remove(channel);
            }
        });
    }

    private void refuse(Channel channel) {
        IpAddress sender = quietestFirst.remove(channel);
        intake.tallies().add(INPUT, sender, Tallies.Count.REFUSED, sender == null ? 0 : 1);
        hangUp(channel);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // There is nothing to do if it fails.
    private static void hangUp(Channel channel) {
        channel.close();
    }
}
