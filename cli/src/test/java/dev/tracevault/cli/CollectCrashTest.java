package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.http.Push;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.RotatingLog;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The collector as a process of its own, killed or stopped at random moments under load, while its log is rotated. */
@Tag("slow")
class CollectCrashTest {
    private static final int ROUNDS = 50;

    @TempDir
    Path folder;

    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger pushed = new AtomicInteger();
    private final Set<String> promised = ConcurrentHashMap.newKeySet();
    private Processes shell;
    private RotatingLog log;

    @BeforeEach
    void makeShell() throws IOException {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
        log = new RotatingLog(folder.resolve("auth.log"));
    }

    @Test
    void nothingAcknowledgedOrSyncedIsMissingAndNothingIsDoubled() throws Exception {
        Random random = new Random(8);
        DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        Processes.Running taught = start("");
        send(exporter, taught.port("flows on udp"), Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4"))));
        stop(taught);
        for (int round = 0; round < ROUNDS; round++) {
            runOneRound(random, exporter, round % 3 == 0);
            for (int rotations = random.nextInt(4); rotations > 0; rotations--) {
                log.write(random.nextInt(20));
                log.rotate(random.nextBoolean());
            }
        }
        exporter.close();
        stop(start(""));

        promised.addAll(log.users);
        List<String> users = new ArrayList<>(shell.query("SELECT user_name FROM auth"));
        int logins = users.size();
        shell.query("SELECT bytes FROM flows").forEach(bytes -> users.add("flow" + bytes));
        assertThat(new HashSet<>(users)).hasSameSizeAs(users);
        assertThat(promised).anyMatch(user -> user.startsWith("udp")).anyMatch(user -> user.startsWith("push"));
        promised.removeAll(new HashSet<>(users));
        assertThat(promised).isEmpty();
        assertThat(shell.query("SELECT sum(attempts) FROM auth")).containsExactly(Integer.toString(logins));
        assertThat(shell.query("SELECT sum(n) FROM seen")).containsExactly(Integer.toString(logins));
        shell.run("tracevault verify").expect(0);
    }

    /** After a clean stop, all that was sent must be stored. After a kill, only what there was time to sync must be. */
    private void runOneRound(Random random, DatagramSocket exporter, boolean stopsCleanly) throws Exception {
        Processes.Running collector = start("");
        int syslogPort = collector.port("syslog on tcp");
        int flowPort = collector.port("flows on udp");
        int uploadPort = collector.port("uploads on");
        CompletableFuture<?> uploads = CompletableFuture.runAsync(() -> pushUntilRefused(uploadPort));
        Map<String, Instant> sentAt = new HashMap<>();
        // The timing decides how many numbers are drawn here, which must not change the later rounds.
        Random rotations = new Random(random.nextLong());
        try (DatagramSocket udp = new DatagramSocket();
                Socket tcp = new Socket(InetAddress.getLoopbackAddress(), syslogPort)) {
            for (Instant end = Instant.now().plusMillis(random.nextInt(2500));
                    Instant.now().isBefore(end);
                    Thread.sleep(5)) {
                int number = sent.incrementAndGet();
                send(udp, syslogPort, AuthLines.failedLogin("udp" + number).getBytes(UTF_8));
                send(exporter, flowPort, Exports.ipfix(1, Exports.set(256, Frames.i32(number))));
                tcp.getOutputStream()
                        .write(AuthLines.failedLogin("tcp" + number).getBytes(UTF_8));
                List.of("udp", "flow", "tcp").forEach(input -> sentAt.put(input + number, Instant.now()));
                log.write(1);
                if (rotations.nextInt(100) == 0) {
                    log.rotate(rotations.nextBoolean());
                }
            }
            StringBuilder burst = new StringBuilder();
            for (int line = 0; line < 400; line++) {
                String user = "tcp" + sent.incrementAndGet();
                burst.append(AuthLines.failedLogin(user));
                sentAt.put(user, Instant.MAX);
            }
            tcp.getOutputStream().write(burst.toString().getBytes(UTF_8));
        }
        if (stopsCleanly) {
            stop(collector);
        } else {
            Instant synced = Instant.now().minusMillis(1500);
            collector.process().destroyForcibly().waitFor();
            sentAt.values().removeIf(time -> !time.isBefore(synced));
        }
        uploads.get(3, TimeUnit.MINUTES);
        promised.addAll(sentAt.keySet());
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
                        .mapToObj(line -> AuthLines.failedLogin("u" + line))
                        .collect(Collectors.joining()));
        collector.awaitMessage("is delayed");
        shell.run(limit + "unlimited:").expect(0);
        collector.awaitMessage("works again");
        stop(collector);

        assertThat(shell.query("SELECT count(*), count(DISTINCT user_name) FROM auth"))
                .containsExactly("500\t500");
    }

    private Processes.Running start(String before) throws Exception {
        Processes.Running collector = shell.start(
                before
                        + "TRACEVAULT_TOKEN=everything TRACEVAULT_PUSH_TOKEN=uploading exec tracevault collect --flows 0 --compact --syslog 0 --listen 0 --follow auth.log --roll 1s --no-totals --keep 'seen=SELECT count(*) AS n FROM auth'");
        collector.awaitMessage("listening");
        return collector;
    }

    private static void send(DatagramSocket socket, int port, byte[] message) throws IOException {
        socket.send(new DatagramPacket(message, message.length, InetAddress.getLoopbackAddress(), port));
    }

    private static void stop(Processes.Running collector) throws Exception {
        collector.process().destroy();
        collector.finish().expect(0);
    }

    private void pushUntilRefused(int port) {
        Push push = new Push(URI.create("http://127.0.0.1:" + port), "uploading", null);
        try {
            while (true) {
                String user = "push" + pushed.incrementAndGet();
                push.send(new ByteArrayInputStream(AuthLines.failedLogin(user).getBytes(UTF_8)), Map.of());
                promised.add(user);
            }
        } catch (TracevaultException | InterruptedException killed) {
            // What was not acknowledged may or may not be there.
        }
    }
}
