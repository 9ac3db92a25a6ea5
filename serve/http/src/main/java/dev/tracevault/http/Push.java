package dev.tracevault.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.net.TlsFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends an input to a collector.
 *
 * @param trusted the certificates to trust, instead of the system's
 */
public record Push(URI server, String token, @Nullable Path trusted) {
    /** The collector's answer to an upload. */
    public record Receipt(String status, long records, long known, List<String> problems, List<String> hints) {}

    /** Whether what is sent to this URL stays off the network, or crosses it encrypted. */
    public static boolean isPrivate(URI url) {
        return url.getHost() != null
                && ("https".equals(url.getScheme())
                        || ("http".equals(url.getScheme())
                                && url.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")));
    }

    public Receipt send(InputStream content, Map<String, String> parameters) throws InterruptedException {
        HttpClient.Builder client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
        if (trusted != null) {
            client.sslContext(TlsFiles.trusting(trusted));
        }
        String query = parameters.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
        URI target = URI.create(server.toString().replaceFirst("(/api/push)?/?$", "") + "/api/push?" + query);
        HttpRequest request = HttpRequest.newBuilder(target)
                .header("Authorization", "Bearer " + token)
                .expectContinue(true)
                .POST(HttpRequest.BodyPublishers.ofInputStream(() -> content))
                .build();
        try {
            return receiptOf(client.build().send(request, HttpResponse.BodyHandlers.ofString()));
        } catch (IOException e) {
            throw new TracevaultException(
                    "cannot send to " + server + " (" + e
                            + "); check the address, --ca and the collector's --max-upload. It is safe to send again",
                    e);
        }
    }

    private Receipt receiptOf(HttpResponse<String> response) throws IOException {
        Map<String, Object> json = response.body().startsWith("{") ? JSON.std.mapFrom(response.body()) : Map.of();
        if (response.statusCode() == 200 && json.get("records") instanceof Number records) {
            return new Receipt(
                    String.valueOf(json.get("status")),
                    records.longValue(),
                    json.get("known") instanceof Number known ? known.longValue() : 0,
                    texts(json.get("problems")),
                    texts(json.get("hints")));
        }
        throw new TracevaultException(server + " answered " + response.statusCode() + ": "
                + json.getOrDefault("error", "it does not seem to be a collector"));
    }

    private static List<String> texts(@Nullable Object list) {
        return list instanceof List<?> items
                ? items.stream().map(String::valueOf).toList()
                : List.of();
    }
}
