package dev.tracevault.federation.tls;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.Protocol;
import dev.tracevault.federation.net.ConnectionMessages;
import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.model.TracevaultException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** One TLS connection. Nothing is sent or delivered until the other end has shown who it is. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close comes back through the pipeline.
final class Link extends SimpleChannelInboundHandler<ByteBuf> {
    private static final int MAX_WAITING = 10_000;

    private static final String DIFFERENT_FEDERATIONS = "the two are not of one federation, so TLS was refused";
    private static final String REVOKED = " has been revoked";

    private record QueuedMessage(Contact to, Message message) {}

    /** The address that this end connected to; empty if the other end opened the connection. */
    final String address;

    private final TlsNetwork network;
    private final List<QueuedMessage> waiting = new ArrayList<>();
    private @Nullable Channel channel;
    private @Nullable X509Certificate certificate;
    private @Nullable Contact other;
    private boolean hasEnded;

    Link(TlsNetwork network, String address) {
        this.network = network;
        this.address = address;
    }

    /** Whether the reason for a connection's end is permanent, so that connecting again cannot help. */
    static boolean isRefusal(String reason) {
        return reason.equals(DIFFERENT_FEDERATIONS) || reason.endsWith(REVOKED);
    }

    @Nullable
    Contact other() {
        return other;
    }

    /** A message for one site is never given to another that has taken its address. */
    void send(Contact to, Message message) {
        if (other == null) {
            waiting.add(new QueuedMessage(to, message));
            if (waiting.size() > MAX_WAITING) {
                end("it does not answer");
            }
        } else if (to.name().isEmpty() || to.name().equals(other.name())) {
            write(message);
        }
    }

    /** Sends the revocation list to the other end, or refuses the connection if the other end has been revoked. */
    void apply(Revocations revoked) {
        if (certificate != null && revoked.includes(certificate)) {
            refuse("the identity of " + Certificates.nameOf(certificate) + REVOKED);
        } else if (certificate != null) {
            write(new ConnectionMessages.Revoked(revoked.text()));
        }
    }

    void end(String reason) {
        if (!hasEnded) {
            hasEnded = true;
            Optional.ofNullable(channel).ifPresent(Channel::close);
            network.ended(this, reason);
        }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        channel = context.channel();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws SSLPeerUnverifiedException {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (!handshake.isSuccess()) {
                exceptionCaught(context, handshake.cause());
                return;
            }
            certificate = (X509Certificate) context.pipeline()
                    .get(SslHandler.class)
                    .engine()
                    .getSession()
                    .getPeerCertificates()[0];
            apply(network.revoked());
            write(new ConnectionMessages.Hello(network.self()));
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
        if (hasEnded) {
            return;
        }
        Message message = Protocol.WIRE.decode(frame.nioBuffer());
        if (message instanceof ConnectionMessages.Refusal refusal) {
            end(refusal.reason());
        } else if (message instanceof ConnectionMessages.Revoked revoked) {
            network.learn(revoked.list());
        } else if (other != null) {
            network.received(other, message);
        } else if (message instanceof ConnectionMessages.Hello hello
                && hello.contact().name().equals(Certificates.nameOf(requireNonNull(certificate)))) {
            other = hello.contact();
            network.greeted(this, hello.contact());
            List.copyOf(waiting).forEach(queued -> send(queued.to(), queued.message()));
            waiting.clear();
        } else {
            refuse("a site must greet with the name in its certificate");
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end("the connection was closed");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure instanceof SslHandshakeTimeoutException || failure instanceof ClosedChannelException) {
            end("it does not answer");
            return;
        }
        boolean isTls =
                other == null && (failure instanceof SSLException || failure.getCause() instanceof SSLException);
        end(
                isTls
                        ? DIFFERENT_FEDERATIONS
                        : failure instanceof TracevaultException || failure instanceof IOException
                                ? String.valueOf(failure.getMessage())
                                : failure.getClass().getSimpleName());
    }

    private void refuse(String reason) {
        write(new ConnectionMessages.Refusal(reason));
        // Closing with unread data would reset the connection, and the reason could be lost.
        Channel open = requireNonNull(channel);
        channel = null;
        network.after(Duration.ofSeconds(1), open::close);
        end(reason);
    }

    private void write(Message message) {
        if (channel != null && !hasEnded) {
            channel.writeAndFlush(Unpooled.wrappedBuffer(Protocol.WIRE.encode(message)), channel.voidPromise());
            if (channel != null && !channel.isWritable()) {
                end("it reads too slowly");
            }
        }
    }
}
