package dev.tracevault.demo;

import org.jspecify.annotations.Nullable;

/** HTTP/1.1 requests and responses (RFC 9112). */
final class HttpMessages {
    private static final String FILLER = "Lorem ipsum dolor sit amet, consectetur adipiscing elit.\n";

    private HttpMessages() {}

    static byte[] get(String host, String path, String userAgent, @Nullable String referrer) {
        MessageBuilder request = new MessageBuilder().text("GET " + path + " HTTP/1.1\r\n");
        header(request, "Host", host);
        header(request, "User-Agent", userAgent);
        header(request, "Accept", "*/*");
        if (referrer != null) {
            header(request, "Referer", referrer);
        }
        return request.text("\r\n").toArray();
    }

    static byte[] response(String status, String contentType, int bodyBytes) {
        MessageBuilder response = new MessageBuilder().text("HTTP/1.1 " + status + "\r\n");
        header(response, "Server", "nginx");
        header(response, "Content-Type", contentType);
        header(response, "Content-Length", Integer.toString(bodyBytes));
        String body = FILLER.repeat(bodyBytes / FILLER.length() + 1).substring(0, bodyBytes);
        return response.text("\r\n").text(body).toArray();
    }

    private static void header(MessageBuilder message, String name, String value) {
        message.text(name + ": " + value + "\r\n");
    }
}
