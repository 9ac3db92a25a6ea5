package dev.tracevault.collector.receive;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.model.IpAddress;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One sender's TCP connection. It is used only on its channel's thread. */
@SuppressWarnings("FutureReturnValueIgnored") // There is nothing to do if closing fails.
final class SyslogConnection extends SimpleChannelInboundHandler<byte[]> {
    static final String INPUT = "syslog";

    private final SocketChannel channel;
    private final IpAddress sender;
    private final int port;
    private final @Nullable SslHandler tls;
    private final Intake intake;
    private final Set<SyslogConnection> quietestFirst;
    private boolean isRefused;
    private long drainedBytes;
    private int quietChecks;

    /** @param quietestFirst the open connections, in insertion order, where this one keeps its own place */
    SyslogConnection(
            SocketChannel channel,
            IpAddress sender,
            @Nullable SslContext tls,
            Intake intake,
            Set<SyslogConnection> quietestFirst) {
        this.channel = channel;
        this.sender = sender;
        this.port = channel.remoteAddress().getPort();
        this.tls = tls == null ? null : tls.newHandler(channel.alloc());
        this.intake = intake;
        this.quietestFirst = quietestFirst;
    }

    void start() {
        quietestFirst.add(this);
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                drainedBytes += ((ByteBuf) bytes).readableBytes();
                quietChecks = 0;
                context.fireChannelRead(bytes);
            }
        });
        if (tls != null) {
            channel.pipeline().addLast(tls);
        }
        channel.pipeline().addLast(new SyslogFrames(), this);
    }

    /** While the spool is full this holds up every connection, which makes the senders wait. */
    @Override
    protected void channelRead0(ChannelHandlerContext context, byte[] message) throws InterruptedException {
        if (!isRefused) {
            quietestFirst.remove(this);
            quietestFirst.add(this);
            intake.put(INPUT, SyslogMessage.now(sender, port, ByteBuffer.wrap(message)));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof IOException)) {
            refuse();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!isEstablished()) {
            refuse();
        }
        quietestFirst.remove(this);
    }

    void beginDraining() {
        drainedBytes = 0;
    }

    long drainedBytes() {
        return drainedBytes;
    }

    /** Returns how many calls in a row have found that nothing more had come. */
    int checkQuiet() {
        return quietChecks++;
    }

    /**
     * Ends our half of the connection, which senders such as rsyslog look for before they write. TLS's own close_notify
     * would do harm: a sender that closes with it unread resets the connection, and discards what it has yet to send.
     */
    void askToStop() {
        if (isEstablished() && !channel.isOutputShutdown()) {
            channel.shutdownOutput();
        }
    }

    /** Counts the connection as refused, and closes it without taking its unfinished message. */
    void refuse() {
        if (!isRefused) {
            isRefused = true;
            quietestFirst.remove(this);
            intake.counters().add(INPUT, sender, SenderCounters.Count.REFUSED, 1);
            reset();
        }
    }

    /** Resets the connection. After an ordinary close, the sender's next write would still succeed, and be lost. */
    void reset() {
        if (channel.isOpen()) {
            channel.config().setSoLinger(0);
            channel.pipeline().firstContext().close();
        }
    }

    private boolean isEstablished() {
        return tls == null || tls.handshakeFuture().isSuccess();
    }
}
