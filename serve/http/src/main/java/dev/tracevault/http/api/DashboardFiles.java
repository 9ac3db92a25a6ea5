package dev.tracevault.http.api;

import dev.tracevault.http.HttpStatusException;
import dev.tracevault.http.WebServer;
import io.javalin.http.Context;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The dashboard's static files. They hold no data. */
final class DashboardFiles {
    private static final Pattern FILE = Pattern.compile("(?:pages/)?[a-z-]+\\.(html|css|js|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> LIBRARIES =
            Map.of("uplot.js", UPLOT + "uPlot.esm.js", "uplot.css", UPLOT + "uPlot.min.css");

    private DashboardFiles() {}

    static void serveOn(WebServer server) {
        server.serveFile("/", request -> send(request, "index.html"));
        server.serveFile("/static/<name>", request -> send(request, request.pathParam("name")));
    }

    private static void send(Context request, String name) {
        Matcher file = FILE.matcher(name);
        InputStream content = file.matches()
                ? DashboardFiles.class.getResourceAsStream(
                        LIBRARIES.getOrDefault(name, "/dev/tracevault/dashboard/" + name))
                : null;
        if (content == null) {
            throw new HttpStatusException(404, "there is no such file");
        }
        request.contentType(TYPES.get(file.group(1)) + "; charset=utf-8").result(content);
    }
}
