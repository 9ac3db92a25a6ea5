package dev.tracevault.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.server.internal.http.Push;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The collector as a process of its own, killed at random moments under load. */
@Tag("slow")
class CollectCrashTest {
    private static final int KILLS = 50;

    @TempDir
    Path folder;

    private final AtomicInteger written = new AtomicInteger();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger pushed = new AtomicInteger();
    private final Set<String> promised = ConcurrentHashMap.newKeySet();
    private Processes shell;

    @BeforeEach
    void makeShell() throws IOException {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        Files.createFile(folder.resolve("auth.log"));
    }

    @Test
    void nothingAcknowledgedOrSyncedIsMissingAndNothingIsDoubled() throws Exception {
        Random random = new Random(8);
        DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        Processes.Running taught = start("");
        send(
                exporter,
                port(Files.readString(taught.err()), "flows on udp"),
                Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4"))));
        stop(taught);
        for (int kill = 0; kill < KILLS; kill++) {
            Processes.Running collector = start("");
            String ready = Files.readString(collector.err());
            CompletableFuture<?> uploads =
                    CompletableFuture.runAsync(() -> pushUntilRefused(port(ready, "uploads on")));
            Deque<Map.Entry<Instant, String>> recent = new ArrayDeque<>();
            try (DatagramSocket socket = new DatagramSocket()) {
                for (Instant end = Instant.now().plusMillis(random.nextInt(2500));
                        Instant.now().isBefore(end);
                        Thread.sleep(5)) {
                    String user = "udp" + sent.incrementAndGet();
                    send(
                            socket,
                            port(ready, "syslog on udp"),
                            CollectLogsTest.line(user).getBytes(UTF_8));
                    send(
                            exporter,
                            port(ready, "flows on udp"),
                            Exports.ipfix(1, Exports.set(256, Frames.i32(sent.get()))));
                    recent.add(Map.entry(Instant.now(), "flow" + sent.get()));
                    recent.add(Map.entry(Instant.now(), user));
                    Files.writeString(
                            folder.resolve("auth.log"),
                            CollectLogsTest.line("file" + written.incrementAndGet()),
                            StandardOpenOption.APPEND);
                }
            }
            Instant synced = Instant.now().minusMillis(1500);
            collector.process().destroyForcibly().waitFor();
            uploads.join();
            recent.stream()
                    .filter(message -> message.getKey().isBefore(synced))
                    .forEach(message -> promised.add(message.getValue()));
        }
        exporter.close();
        stop(start(""));

        IntStream.rangeClosed(1, written.get()).forEach(line -> promised.add("file" + line));
        List<String> users = new ArrayList<>(shell.query("SELECT user_name FROM auth"));
        int logins = users.size();
        shell.query("SELECT bytes FROM flows").forEach(bytes -> users.add("flow" + bytes));
        assertThat(new HashSet<>(users)).hasSameSizeAs(users);
        assertThat(promised).anyMatch(user -> user.startsWith("udp")).anyMatch(user -> user.startsWith("push"));
        promised.removeAll(new HashSet<>(users));
        assertThat(promised).isEmpty();
        assertThat(shell.query("SELECT sum(n) FROM seen")).containsExactly(Integer.toString(logins));
        shell.run("tracevault verify").expect(0);
    }

    /** A limit on the size of files, which can be lifted while it runs, stands in for a full disk. */
    @Test
    void aFullDiskDelaysCommitsAndThenEnds() throws Exception {
        Processes.Running collector = start("trap '' XFSZ; ");
        String limit =
                Outside.program("prlimit") + " --pid " + collector.process().pid() + " --fsize=";
        shell.run(limit + "2000:").expect(0);
        Files.writeString(
                folder.resolve("auth.log"),
                IntStream.range(0, 500)
                        .mapToObj(line -> CollectLogsTest.line("u" + line))
                        .collect(Collectors.joining()));
        awaitMessage(collector, "is delayed");
        shell.run(limit + "unlimited:").expect(0);
        awaitMessage(collector, "works again");
        stop(collector);

        assertThat(shell.query("SELECT count(*), count(DISTINCT user_name) FROM auth"))
                .containsExactly("500\t500");
    }

    private Processes.Running start(String before) throws Exception {
        Processes.Running collector = shell.start(
                before
                        + "TRACEVAULT_TOKEN=everything TRACEVAULT_PUSH_TOKEN=uploading exec tracevault collect --flows 0 --compact --syslog 0 --listen 0 --follow auth.log --roll 1s --no-totals --keep 'seen=SELECT count(*) AS n FROM auth'");
        awaitMessage(collector, "listening");
        return collector;
    }

    private static void send(DatagramSocket socket, int port, byte[] message) throws IOException {
        socket.send(new DatagramPacket(message, message.length, InetAddress.getLoopbackAddress(), port));
    }

    private static void stop(Processes.Running collector) throws Exception {
        collector.process().destroy();
        collector.finish().expect(0);
    }

    private static void awaitMessage(Processes.Running collector, String text) throws Exception {
        RunningServer.await(
                () -> Files.readString(collector.err()).contains(text)
                        || !collector.process().isAlive(),
                () -> "it never said " + text);
        assertThat(collector.err()).content().contains(text);
    }

    private void pushUntilRefused(int port) {
        Push push = new Push(URI.create("http://127.0.0.1:" + port), "uploading", null);
        try {
            while (true) {
                String user = "push" + pushed.incrementAndGet();
                push.send(new ByteArrayInputStream(CollectLogsTest.line(user).getBytes(UTF_8)), Map.of());
                promised.add(user);
            }
        } catch (TracevaultException | InterruptedException killed) {
            // What was not acknowledged may or may not be there.
        }
    }

    private static int port(String ready, String input) {
        return Integer.parseInt(Pattern.compile(input + " \\S*:(\\d+)")
                .matcher(ready)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
