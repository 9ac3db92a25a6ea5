package dev.tracevault.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * A proxy in front of a KMS on loopback. It records requests, and simulates failures that the KMS cannot be made to
 * produce. It relays raw bytes, one request for each connection, because the JDK's HTTP server changes the case of
 * Set-Cookie and Hadoop's client then misses that header.
 */
public final class KmsProxy {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private static final String HOST = "127.0.0.1";
    private static final String END_OF_HEAD = "\r\n\r\n";

    /** The action is the AWS operation, or Hadoop's method and URL. */
    public record Request(String action, String authorization, String body) {
        public boolean isDecrypt() {
            return action.endsWith(".Decrypt") || action.matches("POST .*eek_op=decrypt.*");
        }

        /** Hadoop's client signs in with OPTIONS requests, which ask nothing of a key. */
        public boolean isSignIn() {
            return action.startsWith("OPTIONS ");
        }
    }

    public record Answer(int status, String body) {
        /** Keeps the connection open and never answers. */
        public static final Answer SILENCE = new Answer(0, "");
    }

    private record Rule(Predicate<Request> applies, Answer answer) {}

    private final int serverPort;
    private final int port;
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "kms-proxy");
        thread.setDaemon(true);
        return thread;
    });
    private Future<?> accepting;

    KmsProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        this.listener = listen(0);
        this.port = listener.getLocalPort();
        this.accepting = acceptFrom(listener);
    }

    public String address() {
        return HOST + ":" + port;
    }

    /** The requests since the last {@link #reset}, including those that the proxy answered itself. */
    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public void answer(Predicate<Request> applies, Answer answer) {
        rules.add(new Rule(applies, answer));
    }

    public void answerAll(Answer answer) {
        answer(request -> true, answer);
    }

    public void answerNext(int count, Answer answer) {
        AtomicInteger left = new AtomicInteger(count);
        answer(request -> left.getAndDecrement() > 0, answer);
    }

    /** Closes the port. */
    public void goDown() throws IOException, InterruptedException, ExecutionException {
        listener.close();
        // The port stays open until the thread has left accept.
        accepting.get();
    }

    /** Forgets the requests, and passes everything on again. */
    public void reset() throws IOException {
        rules.clear();
        requests.clear();
        if (listener.isClosed()) {
            listener = listen(port);
            accepting = acceptFrom(listener);
        }
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
    }

    private Future<?> acceptFrom(ServerSocket socket) {
        return threads.submit(() -> {
            try {
                while (true) {
                    Socket client = socket.accept();
                    threads.execute(() -> serve(client));
                }
            } catch (SocketException closed) {
                return null;
            }
        });
    }

    private void serve(Socket client) {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            String head = readHead(in);
            byte[] body = in.readNBytes(
                    header(head, "Content-Length").map(Integer::parseInt).orElse(0));
            Request request = new Request(
                    header(head, "X-Amz-Target").orElse(head.substring(0, head.indexOf(" HTTP/"))),
                    header(head, "Authorization").orElse(""),
                    new String(body, UTF_8));
            requests.add(request);
            Optional<Answer> answer = rules.stream()
                    .filter(rule -> rule.applies().test(request))
                    .map(Rule::answer)
                    .findFirst();
            if (answer.isEmpty()) {
                forward(head, body, client.getOutputStream());
            } else if (answer.get().equals(Answer.SILENCE)) {
                in.transferTo(OutputStream.nullOutputStream());
            } else {
                send(answer.get(), client.getOutputStream());
            }
        } catch (IOException hungUp) {
            // The client sees the connection close, and its test reports that.
        }
    }

    private void forward(String head, byte[] body, OutputStream client) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            String closing = head.replaceAll("(?i)\\r\\nConnection:.*", "")
                    .replace(END_OF_HEAD, "\r\nConnection: close" + END_OF_HEAD);
            server.getOutputStream().write(closing.getBytes(ISO_8859_1));
            server.getOutputStream().write(body);
            server.getInputStream().transferTo(client);
        }
    }

    private static void send(Answer answer, OutputStream client) throws IOException {
        String head = "HTTP/1.1 " + answer.status() + " Arranged\r\nConnection: close\r\nContent-Length: "
                + answer.body().length();
        client.write((head + END_OF_HEAD + answer.body()).getBytes(ISO_8859_1));
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf(END_OF_HEAD, head.length() - END_OF_HEAD.length()) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static Optional<String> header(String head, String name) {
        return Pattern.compile("(?im)^" + name + ": *(.*)")
                .matcher(head)
                .results()
                .findFirst()
                .map(match -> match.group(1));
    }

    /** Sends a request straight to the server, as its administrator. */
    String administer(String target, UnaryOperator<HttpRequest.Builder> request)
            throws IOException, InterruptedException {
        HttpResponse<String> response = tryToAdminister(target, request);
        if (response.statusCode() / 100 != 2) {
            throw new AssertionError(target + " gave " + response.statusCode() + ": " + response.body());
        }
        return response.body();
    }

    HttpResponse<String> tryToAdminister(String target, UnaryOperator<HttpRequest.Builder> request)
            throws IOException, InterruptedException {
        URI uri = URI.create("http://" + HOST + ":" + serverPort + target);
        return CLIENT.send(request.apply(HttpRequest.newBuilder(uri)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
