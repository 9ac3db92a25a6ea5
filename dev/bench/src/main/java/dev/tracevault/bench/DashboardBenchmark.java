package dev.tracevault.bench;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "dashboard",
        description =
                "Asks a server for what the overview page needs, on a capture of flow exports: cold, warm, and as eight users.")
final class DashboardBenchmark implements Callable<Integer> {
    private static final int USERS = 8;
    private static final List<String> PANELS = List.of(
            "status?",
            "reports/traffic?window=60&",
            "reports/top?by=src&",
            "reports/tcp-health?window=60&",
            "reports/login-activity?window=60&");

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final AtomicInteger errors = new AtomicInteger();
    private String url = "";
    private String token = "";

    private record Load(CompletableFuture<Double> panelSeconds, CompletableFuture<Double> findingsSeconds) {}

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.under(Path.of(System.getProperty("java.io.tmpdir")))) {
            workspace.output(Workspace.tracevault(
                    "ingest", "--as", "flows", file.toAbsolutePath().toString()));
            long first = workspace.count("SELECT epoch(min(ts))::BIGINT FROM flows");
            long part = (workspace.count("SELECT epoch(max(ts))::BIGINT FROM flows") - first) / USERS;
            Process server = workspace.startServer(Workspace.tracevault("serve", "--listen", "0"));
            try {
                Matcher link =
                        Pattern.compile("(http\\S+)#token=(\\S+)").matcher(Files.readString(workspace.file("stderr")));
                if (!link.find()) {
                    throw new IOException("the server did not start");
                }
                url = link.group(1);
                token = link.group(2);
                System.out.println("| Overview | Charts and tables, s | Findings, s | Errors |\n|---|--:|--:|--:|");
                print("All time, first", List.of(load("")));
                print("All time, again", List.of(load("")));
                print(
                        "All time, eight users",
                        Stream.generate(() -> load("")).limit(USERS).toList());
                print("A new eighth of the time", List.of(load(range(first + 1, part))));
                print(
                        "Eight users, each a new eighth",
                        IntStream.range(0, USERS)
                                .mapToObj(user -> load(range(first + user * part, part)))
                                .toList());
            } finally {
                server.destroy();
                server.waitFor();
            }
        }
        return errors.get() == 0 ? 0 : 1;
    }

    private Load load(String range) {
        return new Load(time(PANELS.stream().map(path -> path + range)), time(Stream.of("findings?" + range)));
    }

    private CompletableFuture<Double> time(Stream<String> paths) {
        long startNanos = System.nanoTime();
        return CompletableFuture.allOf(paths.map(this::get).toArray(CompletableFuture[]::new))
                .thenApply(done -> (System.nanoTime() - startNanos) / 1e9);
    }

    private CompletableFuture<Void> get(String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "api/" + path))
                .header("Authorization", "Bearer " + token)
                .build();
        return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).thenAccept(response -> {
            if (response.statusCode() != 200 || response.body().contains("\"errors\":[\"")) {
                errors.incrementAndGet();
            }
        });
    }

    /** Returns the times of the slowest user. */
    private void print(String name, List<Load> loads) {
        double panels = loads.stream()
                .mapToDouble(load -> load.panelSeconds().join())
                .max()
                .orElseThrow();
        double findings = loads.stream()
                .mapToDouble(load -> load.findingsSeconds().join())
                .max()
                .orElseThrow();
        System.out.printf(Locale.ROOT, "| %s | %.2f | %.2f | %d |%n", name, panels, findings, errors.get());
    }

    private static String range(long fromSeconds, long seconds) {
        return "from=" + Instant.ofEpochSecond(fromSeconds) + "&to=" + Instant.ofEpochSecond(fromSeconds + seconds);
    }
}
