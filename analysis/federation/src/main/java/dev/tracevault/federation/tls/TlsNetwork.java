package dev.tracevault.federation.tls;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.net.Wire;
import dev.tracevault.federation.plan.PseudonymKey;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.model.TracevaultException;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The real network: TCP with mutual TLS. A peer sends to other peers over connections that it opened, and replies to a
 * client over the client's connection.
 */
public final class TlsNetwork extends Network implements AutoCloseable {
    private static final int MAX_LINKS = 2000;
    private static final int MAX_UNSENT_BYTES = 128 << 20;
    private static final int WORKERS = 8;

    /** Is told when a connection ends. */
    public interface Listener {

        /** {@code other} has only an address if the connection was never established. */
        void closed(Contact other, String reason, boolean isRefusal);
    }

    private final Identity identity;
    private final Duration failureTimeout;
    private final Consumer<String> log;
    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final EventLoop loop = group.next();
    private final ExecutorService workers = Executors.newFixedThreadPool(WORKERS);
    private final RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
    private final SslContext clientTls;
    private final Set<Link> links = new HashSet<>();
    private final Map<String, Link> linksByAddress = new HashMap<>();
    private final Map<Contact, Link> clients = new HashMap<>();
    private volatile Contact self;
    private volatile Listener listener = (other, reason, isRefusal) -> {};
    private volatile Revocations revoked;
    private volatile @Nullable PseudonymKey pseudonymKey;
    private volatile @Nullable Path revocationsFile;

    public TlsNetwork(Identity identity, Duration failureTimeout, Consumer<String> log) {
        this.identity = identity;
        this.failureTimeout = failureTimeout;
        this.log = log;
        this.clientTls = identity.tls(false);
        this.revoked = identity.revoked();
        this.pseudonymKey = new PseudonymKey(identity.pseudonymKey());
        this.self = new Contact(identity.name(), "", random.nextLong());
    }

    /**
     * Call this before anything uses {@link #self}. Without {@code advertised}, other peers are given the address that
     * was bound.
     */
    public void listen(InetSocketAddress address, @Nullable String advertised) {
        SslContext serverTls = identity.tls(true);
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(initializer(serverTls, () -> new Link(this, "")))
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new TracevaultException(
                    "cannot listen on " + PeerAddresses.show(address) + ": "
                            + bound.cause().getMessage(),
                    bound.cause());
        }
        self = new Contact(
                self.name(),
                Objects.requireNonNullElse(advertised, PeerAddresses.show((InetSocketAddress)
                        bound.channel().localAddress())),
                self.incarnation());
    }

    /** Saves the newest revocation list in this file, and adopts a newer list that someone copies there. */
    public void keepRevocationsIn(Path file) {
        use(revoked.orThoseIn(file, identity.authority()));
        revocationsFile = file;
        every(heartbeatPeriod(), () -> {
            offload(
                    () -> revoked.orThoseIn(file, identity.authority()),
                    this::adopt,
                    failure -> log.accept("Warning: " + failure.getMessage()));
            return true;
        });
    }

    /** Takes a serial number in the form that {@link Identity#serial} returns. */
    public boolean isRevoked(String serial) {
        return revoked.serials().stream().map(Certificates::hexOf).anyMatch(serial::equals);
    }

    /** The federation's current key, unless the newest list of revocations left this site out. Any thread may ask. */
    public Optional<PseudonymKey> pseudonymKey() {
        return Optional.ofNullable(pseudonymKey);
    }

    public void setListener(Listener newListener) {
        listener = newListener;
    }

    /** Runs a task on the peer's thread, and waits for its result. */
    public <T> T call(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, loop).join();
    }

    @Override
    public Contact self() {
        return self;
    }

    @Override
    public Duration failureTimeout() {
        return failureTimeout;
    }

    @Override
    public long nowMicros() {
        return System.nanoTime() / 1000;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public void send(Contact to, Message message) {
        if (to.equals(self)) {
            after(Duration.ZERO, () -> deliver(self, message));
        } else if (to.address().isEmpty()) {
            Optional.ofNullable(clients.get(to)).ifPresent(link -> link.send(to, message));
        } else {
            linksByAddress.computeIfAbsent(to.address(), this::connect).send(to, message);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The task cannot throw.
    public void after(Duration delay, Runnable task) {
        try {
            // Schedule even a task with no delay, so that a task which keeps resubmitting itself cannot starve the
            // sockets.
            loop.schedule(() -> guard(task), delay.toNanos(), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException closed) {
            // The network has been closed, so the task is dropped.
        }
    }

    @Override
    public <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<Throwable> failed) {
        workers.execute(() -> {
            try {
                T result = work.get();
                after(Duration.ZERO, () -> done.accept(result));
            } catch (RuntimeException | AssertionError | VirtualMachineError | LinkageError e) {
                LoggerFactory.getLogger(TlsNetwork.class).info("A task failed", e);
                after(Duration.ZERO, () -> failed.accept(e));
            }
        });
    }

    @Override
    public void close() {
        listener = (other, reason, isRefusal) -> {};
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        workers.shutdown();
    }

    Revocations revoked() {
        return revoked;
    }

    void learn(String list) {
        if (!list.equals(revoked.text())) {
            adopt(Revocations.parse(list, identity.authority()));
        }
    }

    void greeted(Link link, Contact other) {
        if (other.address().isEmpty()) {
            clients.put(other, link);
        }
    }

    /** A client, which has no address, may send nothing but queries. */
    void received(Contact from, Message message) {
        if (!from.address().isEmpty() || message instanceof QueryMessages.Ask) {
            guard(() -> deliver(from, message));
        }
    }

    void ended(Link link, String reason) {
        links.remove(link);
        linksByAddress.remove(link.address, link);
        clients.values().remove(link);
        listener.closed(
                Objects.requireNonNullElse(link.other(), Contact.at(link.address)), reason, Link.isRefusal(reason));
    }

    private void adopt(Revocations other) {
        if (other.isNewerThan(revoked)) {
            use(other);
            List.copyOf(links).forEach(link -> link.apply(other));
            log.accept(
                    other.includes(identity.certificate())
                            ? "Warning: this site's identity has been revoked."
                            : "An identity has been revoked.");
            Optional.ofNullable(revocationsFile).ifPresent(file -> guard(() -> other.write(file)));
        }
    }

    private void use(Revocations list) {
        revoked = list;
        pseudonymKey = identity.pseudonymKeyUnder(list).map(PseudonymKey::new).orElse(null);
    }

    private Link connect(String address) {
        Link link = new Link(this, address);
        offload(
                () -> PeerAddresses.resolve(address),
                resolved -> new Bootstrap()
                        .group(group)
                        .channel(NioSocketChannel.class)
                        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) failureTimeout.toMillis())
                        .handler(initializer(clientTls, () -> link))
                        .connect(resolved)
                        .addListener(connected -> {
                            if (!connected.isSuccess()) {
                                link.end("nothing answers there");
                            }
                        }),
                failure -> link.end(String.valueOf(failure.getMessage())));
        return link;
    }

    private ChannelInitializer<Channel> initializer(SslContext tls, Supplier<Link> newLink) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                Link link = newLink.get();
                channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(MAX_UNSENT_BYTES, MAX_UNSENT_BYTES));
                channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
                channel.pipeline()
                        .addLast(
                                tls.newHandler(channel.alloc()),
                                new LengthFieldBasedFrameDecoder(Wire.MAX_BYTES, 0, Integer.BYTES, 0, Integer.BYTES),
                                new LengthFieldPrepender(Integer.BYTES),
                                link);
                links.add(link);
                if (links.size() > MAX_LINKS && link.address.isEmpty()) {
                    link.end("there are too many connections");
                }
            }
        };
    }

    private void guard(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(TlsNetwork.class).info("A task failed", e);
            log.accept("Warning: a task failed: "
                    + (e instanceof TracevaultException
                            ? e.getMessage()
                            : e.getClass().getSimpleName()));
        }
    }
}
