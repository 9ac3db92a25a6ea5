package dev.tracevault.testing;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** Calls a server on loopback with one token, or with none. */
public record ApiClient(int port, @Nullable String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The route is a method and a path, as in {@code GET /api/status}. A path parameter is sent as "x". */
    public HttpResponse<String> call(String route, String body) throws IOException, InterruptedException {
        String[] methodAndPath = route.split(" ", 2);
        String path = methodAndPath[1].replaceAll("\\{\\w+}|<\\w+>", "x");
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(methodAndPath[0], HttpRequest.BodyPublishers.ofString(body));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    public int statusOf(String route) throws IOException, InterruptedException {
        return call(route, "").statusCode();
    }
}
