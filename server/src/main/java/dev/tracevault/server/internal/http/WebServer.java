package dev.tracevault.server.internal.http;

import dev.tracevault.keys.internal.io.JsonObject;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.server.internal.TlsFiles;
import dev.tracevault.server.internal.receive.Intake;
import io.javalin.Javalin;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** The HTTP server. Every route names the roles whose tokens may use it. */
public final class WebServer implements Closeable {
    private static final Duration IDLE_LIMIT = Duration.ofSeconds(30);

    private final InetSocketAddress address;
    private final @Nullable TlsFiles tls;
    private final Tokens tokens;
    private final Javalin javalin;

    public WebServer(InetSocketAddress address, @Nullable TlsFiles tls, Tokens tokens) {
        this.address = address;
        this.tls = tls;
        this.tokens = tokens;
        this.javalin = Javalin.create(settings -> {
            settings.showJavalinBanner = false;
            settings.startupWatcherEnabled = false;
            settings.jetty.addConnector(this::newConnector);
        });
        javalin.exception(
                TracevaultException.class,
                (failure, request) -> answer(
                        request,
                        failure instanceof Refusal refusal ? refusal.status : 500,
                        Map.of("error", String.valueOf(failure.getMessage()))));
    }

    public void serveUploads(Uploads uploads) {
        for (HandlerType method : List.of(HandlerType.POST, HandlerType.PUT)) {
            route(method, "/api/push", Set.of(Role.PUSH, Role.FULL), uploads::receive);
        }
    }

    public void serveMetrics(Supplier<String> metrics) {
        route(HandlerType.GET, "/metrics", Set.of(Role.FULL), request -> request.contentType(
                        "text/plain; version=0.0.4; charset=utf-8")
                .result(metrics.get()));
    }

    /** Returns its URL. */
    public String start() {
        try {
            javalin.start();
        } catch (RuntimeException e) {
            throw new TracevaultException("cannot listen on " + Intake.show(address) + ": " + e.getMessage(), e);
        }
        return (tls == null ? "http://" : "https://")
                + Intake.show(new InetSocketAddress(address.getAddress(), javalin.port()));
    }

    @Override
    public void close() {
        javalin.stop();
    }

    static void answer(Context request, int status, Map<String, ?> json) {
        request.status(status)
                .contentType("application/json")
                .header("X-Content-Type-Options", "nosniff")
                .result(JsonObject.toBytes(json));
    }

    private void route(HandlerType method, String path, Set<Role> roles, Handler handler) {
        javalin.addHttpHandler(method, path, request -> {
            Optional<Role> role = tokens.roleOf(request.header("Authorization"));
            if (role.isEmpty()) {
                request.header("WWW-Authenticate", "Bearer");
                throw new Refusal(401, "the token is missing or wrong; send it as 'Authorization: Bearer TOKEN'");
            }
            if (!roles.contains(role.get())) {
                throw new Refusal(403, "this token is not for " + path);
            }
            handler.handle(request);
        });
    }

    private ServerConnector newConnector(Server server, HttpConfiguration http) {
        ServerConnector connector;
        if (tls == null) {
            connector = new ServerConnector(server, new HttpConnectionFactory(http));
        } else {
            SslContextFactory.Server secure = new SslContextFactory.Server();
            secure.setSslContext(tls.forServer().context());
            // Jetty's own customiser compares Host with a keystore, which it does not have here.
            http.addCustomizer(new SecureRequestCustomizer(false));
            connector = new ServerConnector(server, secure, new HttpConnectionFactory(http));
        }
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setIdleTimeout(IDLE_LIMIT.toMillis());
        return connector;
    }
}
