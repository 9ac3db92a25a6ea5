package dev.tracevault.cli;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Calls a server on loopback with one token. */
record ApiClient(int port, String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The route is a method and a path, as in {@code GET /api/status}. */
    HttpResponse<String> call(String route, String body) throws IOException, InterruptedException {
        String[] methodAndPath = route.split(" ", 2);
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + methodAndPath[1]))
                        .header("Authorization", "Bearer " + token)
                        .method(methodAndPath[0], HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    int statusOf(String route) throws IOException, InterruptedException {
        return call(route, "").statusCode();
    }
}
