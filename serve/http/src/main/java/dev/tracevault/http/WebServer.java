package dev.tracevault.http;

import dev.tracevault.io.Json;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.net.SocketAddresses;
import dev.tracevault.net.TlsFiles;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.StatisticsHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The HTTP server. Every route that gives data names the roles whose tokens may use it. */
public final class WebServer implements Closeable {
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(30);
    private static final Duration UPLOAD_DRAIN_LIMIT = Duration.ofSeconds(30);
    private static final Map<String, String> SECURITY_HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none';"
                    + " form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "no-referrer",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    /** Answers a request whose token has been checked. */
    public interface Route {
        void answer(Context request, Role role) throws IOException, InterruptedException;
    }

    private final InetSocketAddress address;
    private final @Nullable TlsFiles tls;
    private final Tokens tokens;
    private final Javalin javalin;
    private final List<String> routes = new ArrayList<>();
    private BooleanSupplier isUploading = () -> false;

    /** The server accepts requests for the host names in {@code names}, in {@code address} and in its certificate. */
    public WebServer(InetSocketAddress address, @Nullable TlsFiles tls, Tokens tokens, List<String> names) {
        this.address = address;
        this.tls = tls;
        this.tokens = tokens;
        this.javalin = Javalin.create(settings -> {
            settings.showJavalinBanner = false;
            settings.startupWatcherEnabled = false;
            settings.http.prefer405over404 = true;
            settings.jetty.addConnector(this::newConnector);
            settings.events(events -> events.handlerAdded(handler -> {
                if (handler.getHttpMethod().isHttpMethod()) {
                    routes.add(handler.getHttpMethod() + " " + handler.getPath());
                }
            }));
        });
        KnownHosts hosts = new KnownHosts(
                Stream.of(names, List.of(address.getHostString()), tls == null ? List.<String>of() : tls.names())
                        .flatMap(List::stream)
                        .toList());
        javalin.before(request -> {
            SECURITY_HEADERS.forEach(request::header);
            hosts.check(request.header("Host"), request.header("Origin"));
        });
        javalin.exception(
                TracevaultException.class,
                (failure, request) -> refuse(request, HttpStatusException.statusOf(failure), failure));
        javalin.exception(
                HttpResponseException.class, (failure, request) -> refuse(request, failure.getStatus(), failure));
        javalin.exception(Exception.class, (failure, request) -> {
            LoggerFactory.getLogger(WebServer.class).error("A request failed", failure);
            answer(
                    request,
                    500,
                    Map.of(
                            "error",
                            "the server failed with " + failure.getClass().getSimpleName()
                                    + "; its --verbose shows more"));
        });
    }

    public void serveUploads(Uploads uploads) {
        isUploading = uploads::isBusy;
        for (HandlerType method : List.of(HandlerType.POST, HandlerType.PUT)) {
            route(method, "/api/push", Set.of(Role.PUSH, Role.FULL), (request, role) -> uploads.receive(request));
        }
    }

    public void serveMetrics(Supplier<String> metrics) {
        route(HandlerType.GET, "/metrics", Set.of(Role.METRICS, Role.FULL), (request, role) -> request.contentType(
                        "text/plain; version=0.0.4; charset=utf-8")
                .result(metrics.get()));
    }

    public void route(HandlerType method, String path, Set<Role> roles, Route route) {
        javalin.addHttpHandler(method, path, request -> {
            Optional<Role> role = tokens.roleOf(request.header("Authorization"));
            if (role.isEmpty()) {
                request.header("WWW-Authenticate", "Bearer");
                throw new HttpStatusException(
                        401, "the token is missing or wrong; send it as 'Authorization: Bearer TOKEN'");
            }
            if (!roles.contains(role.get())) {
                throw new HttpStatusException(403, "this token is not for " + path);
            }
            route.answer(request, role.get());
        });
    }

    /** Adds a route that needs no token. Use it only for static files, which hold no data from the vault. */
    public void serveFile(String path, Handler file) {
        javalin.get(path, file);
    }

    /** Every route that Javalin's router has, as in {@code GET /api/reports/{name}}. Tests check the tokens of each. */
    public List<String> routes() {
        return List.copyOf(routes);
    }

    /** Starts the server and returns its URL. */
    public String start() {
        try {
            javalin.start();
        } catch (RuntimeException e) {
            throw new TracevaultException(
                    "cannot listen on " + SocketAddresses.show(address) + ": " + e.getMessage(), e);
        }
        return (tls == null ? "http://" : "https://")
                + SocketAddresses.show(new InetSocketAddress(address.getAddress(), javalin.port()));
    }

    /** Stops the server. Running uploads first get some time to finish, during which new requests get 503. */
    @Override
    public void close() {
        if (isUploading.getAsBoolean()) {
            javalin.jettyServer()
                    .server()
                    .getChildHandlerByClass(StatisticsHandler.class)
                    .shutdown()
                    .completeOnTimeout(null, UPLOAD_DRAIN_LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }
        javalin.stop();
    }

    public static IpAddress clientOf(Context request) throws IOException {
        return SocketAddresses.addressOf(InetAddress.getByName(request.req().getRemoteAddr()));
    }

    public static void answer(Context request, int status, Map<String, ?> json) {
        request.status(status).contentType("application/json").result(Json.bytes(json));
    }

    private static void refuse(Context request, int status, Exception failure) {
        answer(request, status, Map.of("error", String.valueOf(failure.getMessage())));
    }

    private ServerConnector newConnector(Server server, HttpConfiguration http) {
        ServerConnector connector;
        if (tls == null) {
            connector = new ServerConnector(server, new HttpConnectionFactory(http));
        } else {
            SslContextFactory.Server secure = new SslContextFactory.Server();
            secure.setSslContext(tls.forServer().context());
            // Jetty's SNI check compares the Host header with a keystore, and there is none here. KnownHosts checks
            // Host instead.
            http.addCustomizer(new SecureRequestCustomizer(false));
            connector = new ServerConnector(server, secure, new HttpConnectionFactory(http));
        }
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setIdleTimeout(IDLE_LIMIT.toMillis());
        return connector;
    }
}
