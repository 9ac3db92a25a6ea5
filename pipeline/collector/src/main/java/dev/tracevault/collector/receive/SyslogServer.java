package dev.tracevault.collector.receive;

import static dev.tracevault.collector.receive.SyslogConnection.INPUT;

import dev.tracevault.model.IpAddress;
import dev.tracevault.net.SocketAddresses;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes syslog over TCP. When it is full, the connection that has gone longest without a message makes room. */
public final class SyslogServer implements Receiver {
    private static final int MAX_CONNECTIONS = 1000;

    /**
     * The time allowed for a stop is counted in these checks. Every connection is read between two checks, so waiting
     * for the spool does not use that time up.
     */
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

    private static final int QUIET_CHECKS = 20;
    private static final int MAX_CHECKS = 200;
    private static final Duration MAX_DRAINING = Duration.ofMinutes(2);

    /**
     * This is more than the socket buffers of both ends hold, so everything that was written before the stop is taken.
     */
    private static final long MAX_DRAINED_BYTES = 64 << 20;

    private final Intake intake;
    private final @Nullable SslContext tls;
    private final EventLoopGroup thread = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final ServerSocketChannel socket = ServerSocketChannel.open();
    private final Channel listener;
    private final InetSocketAddress address;

    // Only the event loop's thread uses this.
    private final Set<SyslogConnection> quietestFirst = new LinkedHashSet<>();
    private boolean isStopping;
    private int cutOff;

    public SyslogServer(InetSocketAddress wanted, @Nullable SslContext tls, Intake intake) throws IOException {
        this.intake = intake;
        this.tls = tls;
        ChannelFactory<ServerChannel> ownSocket = () -> new NioServerSocketChannel(socket);
        ServerBootstrap server =
                new ServerBootstrap().group(thread).channelFactory(ownSocket).childHandler(initializer());
        try {
            this.listener = server.bind(wanted).sync().channel();
        } catch (Exception e) {
            // Netty throws checked exceptions that it does not declare.
            endThread();
            throw SocketAddresses.cannotListen(wanted, e);
        }
        this.address =
                new InetSocketAddress(wanted.getAddress(), socket.socket().getLocalPort());
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public String description() {
        return INPUT + " on " + (tls == null ? "tcp " : "tls ") + SocketAddresses.show(address);
    }

    /** Reads each connection until it ends or falls quiet. A connection that does neither is cut off and counted. */
    @Override
    public void close() throws IOException {
        try {
            thread.submit(() -> {
                        isStopping = true;
                        quietestFirst.forEach(SyslogConnection::beginDraining);
                    })
                    .sync();
            listener.deregister().sync();
            for (Channel waiting : closeListener()) {
                waiting.pipeline().addLast(initializer());
                thread.register(waiting).await();
            }
            drain();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            endThread();
        }
    }

    /** Returns the connections that the kernel had accepted for us. Their senders may have written and gone already. */
    private List<Channel> closeListener() {
        List<Channel> backlog = new ArrayList<>();
        try (socket) {
            while (backlog.size() <= 2 * NetUtil.SOMAXCONN) {
                java.nio.channels.SocketChannel accepted = socket.accept();
                if (accepted == null) {
                    break;
                }
                backlog.add(new NioSocketChannel(accepted));
            }
        } catch (IOException e) {
            intake.log()
                    .accept("Warning: connections that waited for " + description() + " were reset: " + e.getMessage());
        }
        return backlog;
    }

    private void drain() throws InterruptedException {
        long startNanos = System.nanoTime();
        for (int checks = 0; ; checks++) {
            boolean isLate = checks >= MAX_CHECKS || System.nanoTime() - startNanos > MAX_DRAINING.toNanos();
            if (thread.submit(() -> check(isLate)).sync().getNow()) {
                return;
            }
            Thread.sleep(CHECK_INTERVAL.toMillis());
        }
    }

    /** Returns whether every connection has ended. */
    private boolean check(boolean isLate) {
        for (SyslogConnection connection : List.copyOf(quietestFirst)) {
            if (connection.checkQuiet() >= QUIET_CHECKS) {
                connection.reset();
            } else if (isLate || connection.drainedBytes() > MAX_DRAINED_BYTES) {
                connection.refuse();
                cutOff++;
            } else {
                connection.askToStop();
            }
        }
        if (quietestFirst.isEmpty() && cutOff > 0) {
            intake.log()
                    .accept(
                            "Warning: " + cutOff + " of the connections for " + description()
                                    + " did not stop sending, and were reset and counted as refused; their last messages were not read");
        }
        return quietestFirst.isEmpty();
    }

    private void endThread() {
        thread.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly(5, TimeUnit.SECONDS);
    }

    private ChannelInitializer<SocketChannel> initializer() {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                accept(channel);
            }
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored") // There is nothing to do if closing fails.
    private void accept(SocketChannel channel) {
        IpAddress sender = SocketAddresses.addressOf(channel.remoteAddress().getAddress());
        if (!intake.admits(INPUT, sender)) {
            channel.close();
            return;
        }
        if (quietestFirst.size() >= MAX_CONNECTIONS && !isStopping) {
            quietestFirst.iterator().next().refuse();
        }
        new SyslogConnection(channel, sender, tls, intake, quietestFirst).start();
    }
}
