package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.cli.output.Console;
import dev.tracevault.testing.ApiClient;
import dev.tracevault.testing.Await;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** {@code collect} or {@code serve} on a thread of this process, on ports that the system chooses. */
final class RunningServer implements AutoCloseable {
    static final String FULL_TOKEN = "a-token-for-everything";
    static final String MASKED_TOKEN = "a-token-for-masks";
    static final String PUSH_TOKEN = "a-token-for-uploads";
    static final String METRICS_TOKEN = "a-token-for-metrics";

    private final Path folder;
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private final Thread thread;

    RunningServer(Path folder, String... arguments) {
        this.folder = folder;

        thread = new Thread(
                () -> status.complete(Tracevault.run(console(InputStream.nullInputStream(), err), arguments)));
        thread.start();
    }

    static void await(Callable<Boolean> condition, Supplier<String> state) throws Exception {
        Await.until(condition, state);
    }

    RunningServer awaitMessage(String text) throws Exception {
        await(() -> messages().contains(text) || status.isDone(), this::messages);
        assertThat(messages()).contains(text);
        return this;
    }

    String messages() {
        return err.toString(UTF_8);
    }

    /** The port of an input, such as "flows on udp". */
    int port(String input) throws Exception {
        awaitMessage("listening");
        return portIn(messages(), input);
    }

    ApiClient client(String token) throws Exception {
        awaitMessage("listening");
        return new ApiClient(port(messages().contains("uploads on") ? "uploads on" : "listening on"), token);
    }

    static int portIn(String messages, String input) {
        return Integer.parseInt(Pattern.compile(input + " \\S*:(\\d+)")
                .matcher(messages)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }

    void send(String input, byte[]... datagrams) throws Exception {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            for (byte[] datagram : datagrams) {
                socket.send(
                        new DatagramPacket(datagram, datagram.length, InetAddress.getLoopbackAddress(), port(input)));
            }
        }
    }

    /** Waits until the vault gives these rows. */
    void awaitRows(String query, String... rows) throws Exception {
        awaitMessage("listening");
        await(
                () -> run("sql", "--format=tsv", query)
                        .out()
                        .lines()
                        .skip(1)
                        .toList()
                        .equals(List.of(rows)),
                () -> messages() + run("sql", query));
    }

    List<String> sql(String query) {
        return run("sql", "--format=tsv", query).rows();
    }

    /** Another command on the same vault, with the token for uploads. */
    Outcome run(String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int exit = Tracevault.run(console(InputStream.nullInputStream(), out), arguments);
        return new Outcome(exit, out.toString(UTF_8), out.toString(UTF_8));
    }

    void stop() {
        thread.interrupt();
        assertThat(status.join()).as(this::messages).isZero();
    }

    @Override
    public void close() {
        thread.interrupt();
        status.join();
    }

    private Console console(InputStream in, OutputStream out) {
        return Console.of(
                in,
                out,
                out,
                Console.Terminal.NONE,
                Map.of(
                        "TRACEVAULT_VAULT",
                        folder + "/vault",
                        "TRACEVAULT_KEYSTORE",
                        folder + "/keystore",
                        "TRACEVAULT_TOKEN",
                        FULL_TOKEN,
                        "TRACEVAULT_MASKED_TOKEN",
                        MASKED_TOKEN,
                        "TRACEVAULT_PUSH_TOKEN",
                        PUSH_TOKEN,
                        "TRACEVAULT_METRICS_TOKEN",
                        METRICS_TOKEN));
    }
}
