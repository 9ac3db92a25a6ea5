package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What SIGTERM does to data that is on its way. */
@Tag("slow")
class CollectStopTest {
    private static final String COUNTS = "SELECT count(*), count(DISTINCT user_name) FROM auth";
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @TempDir
    Path folder;

    private final List<Processes.Running> started = new ArrayList<>();
    private Processes shell;

    @BeforeEach
    void makeShell() throws IOException {
        shell = new Processes(folder, Outside.projectRoot().resolve("tracevault"));
    }

    @AfterEach
    void endCollectors() {
        started.forEach(collector -> collector.process().destroyForcibly());
    }

    @Test
    void allThatWasWrittenIsStoredEvenFromConnectionsNotYetAccepted() throws Exception {
        Files.createDirectory(folder.resolve("watched"));
        Processes.Running collector = start("", "--watch watched");
        int port = collector.port("syslog on tcp");
        List<Socket> open = new ArrayList<>();
        for (int sender = 0; sender < 20; sender++) {
            open.add(new Socket(LOOPBACK, port));
            open.get(sender)
                    .getOutputStream()
                    .write(lines("open" + sender, 2000).strip().getBytes(UTF_8));
        }
        shell.run("kill -STOP " + collector.process().pid()).expect(0);
        try (DatagramSocket udp = new DatagramSocket()) {
            for (int sender = 0; sender < 100; sender++) {
                send(port, lines("waiting" + sender, 10).strip());
                byte[] datagram = lines("udp" + sender, 1).getBytes(UTF_8);
                udp.send(new DatagramPacket(datagram, datagram.length, LOOPBACK, port));
            }
        }
        Files.writeString(folder.resolve("watched/auth.log"), lines("watched", 5));
        collector.process().destroy();
        shell.run("kill -CONT " + collector.process().pid()).expect(0);
        collector.finish().expect(0);
        for (Socket socket : open) {
            socket.close();
        }

        assertThat(shell.query(COUNTS)).containsExactly("41105\t41105");
        assertThat(shell.query("SELECT sum(refused + queue_drops) FROM senders"))
                .containsExactly("0");
    }

    @Test
    void sendersAreAskedToStopAndOneThatDoesNotIsResetAndCounted() throws Exception {
        Processes.Running collector = start("", "");
        try (Socket polite = new Socket(LOOPBACK, collector.port("syslog on tcp"));
                Socket endless = new Socket(LOOPBACK, polite.getPort())) {
            collector.process().destroy();
            assertThat(polite.getInputStream().read()).isNegative();
            CompletableFuture<?> writing = CompletableFuture.runAsync(() -> writeUntilReset(endless));
            polite.getOutputStream().write(lines("late", 3).getBytes(UTF_8));
            polite.shutdownOutput();

            assertThat(collector.finish().expect(0).err()).contains("1 of the connections", "reset");
            writing.join();
        }
        assertThat(shell.query(COUNTS)).containsExactly("3\t3");
        assertThat(shell.query("SELECT sum(refused) FROM senders")).containsExactly("1");
    }

    @Test
    void anUploadThatHasBegunIsCommittedAndAnswered() throws Exception {
        Processes.Running collector = start("env TRACEVAULT_PUSH_TOKEN=uploading", "--listen 0");
        byte[] body = lines("pushed", 100).getBytes(UTF_8);
        try (Socket client = new Socket(LOOPBACK, collector.port("uploads on"))) {
            OutputStream out = client.getOutputStream();
            out.write(("POST /api/push HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer uploading\r\n"
                            + "Expect: 100-continue\r\nConnection: close\r\nContent-Length: " + body.length
                            + "\r\n\r\n")
                    .getBytes(UTF_8));
            assertThat(client.getInputStream().read()).isEqualTo('H');
            collector.process().destroy();
            RunningServer.await(() -> isStopping(client.getPort()), () -> "it never began to stop");
            out.write(body);

            assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                    .contains("HTTP/1.1 200");
        }
        collector.finish().expect(0);
        assertThat(shell.query(COUNTS)).containsExactly("100\t100");
    }

    /** The spool's disk is smaller than the space that the spool reserves, and smaller than the data that is sent. */
    @Test
    void aNearlyFullDiskLosesNothing() throws Exception {
        Outside.require(Outside.succeeds("unshare", "-rm", "true"), "the right to make a mount namespace");
        Files.createDirectory(folder.resolve("small"));
        Processes.Running collector = start(
                "unshare -rm sh -c 'mount -t tmpfs -o size=16m tmpfs small && exec \"$@\"' sh", "--spool small/spool");
        send(collector.port("syslog on tcp"), lines("u", 120_000));
        collector.awaitMessage("nearly full");
        collector.process().destroy();
        collector.finish().expect(0);

        assertThat(shell.query(COUNTS)).containsExactly("120000\t120000");
    }

    /** A limit on the size of files stands in for a disk that has no room at all. */
    @Test
    void whatCannotBeKeptIsReportedAndCountedOnceByALaterStart() throws Exception {
        Files.writeString(folder.resolve("auth.log"), "");
        Processes.Running collector = start("env --ignore-signal=XFSZ", "--follow auth.log");
        shell.run(Outside.program("prlimit") + " --pid " + collector.process().pid() + " --fsize=2000:")
                .expect(0);
        Files.writeString(folder.resolve("auth.log"), lines("file", 500));
        send(collector.port("syslog on tcp"), lines("tcp", 1500));
        collector.process().destroy();
        String reported = collector.finish().expect(1).err();
        for (int later = 0; later < 2; later++) {
            Processes.Running again = start("", "--follow auth.log");
            again.process().destroy();
            again.finish().expect(0);
        }

        int lost = Integer.parseInt(
                shell.query("SELECT sum(queue_drops) FROM senders").get(0));
        assertThat(reported.replace(",", "")).contains(lost + " of the records");
        assertThat(shell.query(COUNTS)).containsExactly((2000 - lost) + "\t" + (2000 - lost));
    }

    private Processes.Running start(String wrapper, String options) throws Exception {
        Processes.Running collector =
                shell.start("exec " + wrapper + " tracevault collect --syslog 0 --roll 24h " + options);
        started.add(collector);
        return collector.awaitMessage("listening");
    }

    private static String lines(String sender, int count) {
        return IntStream.range(0, count)
                .mapToObj(line -> AuthLines.failedLogin(sender + "-" + line))
                .collect(Collectors.joining());
    }

    private static void send(int port, String text) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            socket.getOutputStream().write(text.getBytes(UTF_8));
        }
    }

    private static void writeUntilReset(Socket socket) {
        byte[] line = ("2026-01-01T10:00:00+00:00 web app[1]: " + "x".repeat(60_000) + "\n").getBytes(UTF_8);
        try {
            while (true) {
                socket.getOutputStream().write(line);
            }
        } catch (IOException reset) {
            // The reset is how the sender learns that the collector has stopped.
        }
    }

    private static boolean isStopping(int port) throws IOException {
        try (Socket probe = new Socket(LOOPBACK, port)) {
            probe.getOutputStream().write("GET /metrics HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n".getBytes(UTF_8));
            return new String(probe.getInputStream().readAllBytes(), UTF_8).contains(" 503 ");
        } catch (ConnectException stopped) {
            return true;
        }
    }
}
