package dev.tracevault.testing;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** moto's S3 on loopback, behind a proxy that records requests, and can hold one up or lose its answer. */
public final class S3Server {
    private static final Set<String> HOP_HEADERS =
            Set.of("host", "connection", "content-length", "expect", "transfer-encoding");
    private static final Set<String> CONDITIONS = Set.of("if-none-match", "if-match");

    /** A bucket whose name contains this behaves like a store that does not support conditional puts. */
    public static final String IGNORES_CONDITIONS = "ignores-conditions";

    /** Intercepts a request. Returns the status to answer with, or 0 to pass on moto's own answer. */
    public interface Interference {
        int run(Runnable forward) throws Exception;
    }

    private record Trap(Predicate<String> request, Interference interference) {}

    private static @Nullable S3Server shared;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<Trap> traps = new CopyOnWriteArrayList<>();
    private final String moto;
    private final HttpServer proxy;

    private S3Server() throws IOException, InterruptedException {
        moto = "http://127.0.0.1:" + Moto.startServer();
        System.setProperty("sun.net.httpserver.nodelay", "true");
        proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.setExecutor(Executors.newCachedThreadPool());
        proxy.createContext("/", this::serve);
        proxy.start();
    }

    public static synchronized S3Server shared() throws IOException, InterruptedException {
        if (shared == null) {
            shared = new S3Server();
        }
        return shared;
    }

    /** The Hadoop settings that make S3A reach only this server. */
    public Map<String, String> settings() {
        return Map.of(
                "fs.s3a.endpoint", "http://127.0.0.1:" + proxy.getAddress().getPort(),
                "fs.s3a.endpoint.region", "us-east-1",
                "fs.s3a.cross.region.access.enabled", "false",
                "fs.s3a.path.style.access", "true",
                "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "fs.s3a.access.key", "testing",
                "fs.s3a.secret.key", "testing",
                "fs.s3a.retry.limit", "1",
                "fs.s3a.attempts.maximum", "2");
    }

    /** Creates a bucket and returns its {@code s3a://} address. */
    public String newBucket(String name) {
        put("/" + name, Map.of());
        return "s3a://" + name;
    }

    /** Puts an empty object straight to moto, and returns the status. */
    public int put(String path, Map<String, String> headers) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(moto + path)).PUT(HttpRequest.BodyPublishers.noBody());
        // moto does not verify signatures, but it refuses an unsigned request for an existing object.
        request.header(
                "Authorization",
                "AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/s3/aws4_request, SignedHeaders=host, Signature=0");
        headers.forEach(request::header);
        return send(request.build()).statusCode();
    }

    /** The requests since the last call, each as its method and target. */
    public List<String> takeRequests() {
        List<String> taken = List.copyOf(requests);
        requests.clear();
        return taken;
    }

    /** Applies the interference to the next request that matches the pattern. */
    public void once(String requestPattern, Interference interference) {
        traps.add(new Trap(Pattern.compile(requestPattern).asMatchPredicate(), interference));
    }

    public boolean hasUnusedInterference() {
        return !traps.isEmpty();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String line = exchange.getRequestMethod() + " " + exchange.getRequestURI();
            requests.add(line);
            HttpRequest request = copyOf(exchange);
            AtomicReference<HttpResponse<byte[]>> answer = new AtomicReference<>();
            int status = interferenceWith(line).run(() -> answer.set(send(request)));
            if (status == 0) {
                relay(Objects.requireNonNull(answer.get()), exchange);
            } else {
                exchange.sendResponseHeaders(status, -1);
            }
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    private Interference interferenceWith(String line) {
        for (Trap trap : List.copyOf(traps)) {
            if (trap.request().test(line) && traps.remove(trap)) {
                return trap.interference();
            }
        }
        return forward -> {
            forward.run();
            return 0;
        };
    }

    private HttpRequest copyOf(HttpExchange exchange) throws IOException {
        String target = exchange.getRequestURI().toString();
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(moto + target))
                .method(
                        exchange.getRequestMethod(),
                        HttpRequest.BodyPublishers.ofByteArray(
                                exchange.getRequestBody().readAllBytes()));
        exchange.getRequestHeaders().forEach((name, values) -> {
            String header = name.toLowerCase(Locale.ROOT);
            if (!HOP_HEADERS.contains(header)
                    && !(CONDITIONS.contains(header) && target.contains(IGNORES_CONDITIONS))) {
                request.header(name, values.get(0));
            }
        });
        return request.build();
    }

    /** Sends one request at a time. S3 checks a condition and writes atomically, but moto does so without a lock. */
    private synchronized HttpResponse<byte[]> send(HttpRequest request) {
        try {
            return http.send(request, HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("moto did not answer", e);
        }
    }

    private static void relay(HttpResponse<byte[]> answer, HttpExchange exchange) throws IOException {
        answer.headers().map().forEach((name, values) -> {
            boolean isSize = name.equalsIgnoreCase("content-length")
                    && exchange.getRequestMethod().equals("HEAD");
            if (isSize || !HOP_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                exchange.getResponseHeaders().put(name, values);
            }
        });
        byte[] body = answer.body();
        exchange.sendResponseHeaders(answer.statusCode(), body.length == 0 ? -1 : body.length);
        if (body.length > 0) {
            exchange.getResponseBody().write(body);
        }
    }
}
