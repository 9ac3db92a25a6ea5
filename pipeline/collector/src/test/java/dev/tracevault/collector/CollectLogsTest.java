package dev.tracevault.collector;

import static dev.tracevault.testing.AuthLines.failedLogin;
import static dev.tracevault.testing.AuthLines.failureMessage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.ingest.evidence.Extractor;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectLogsTest {
    private static final String USERS = "SELECT user_name FROM auth ORDER BY 1";

    @TempDir
    Path folder;

    private CollectorHarness collector;

    @BeforeEach
    void makeCollector() {
        collector = new CollectorHarness(folder);
    }

    @AfterEach
    void stopCollector() throws IOException {
        collector.stop();
    }

    @Test
    void loggerIsHeardInEveryFormBesideSlowAndEndlessSenders() throws Exception {
        collector.roll = Duration.ofSeconds(1);
        collector.keep("failures", "SELECT sum(attempts) AS n FROM auth HAVING n > 0");
        collector.start();
        try (Socket slow = new Socket(InetAddress.getLoopbackAddress(), collector.syslogPort());
                Socket endless = new Socket(InetAddress.getLoopbackAddress(), collector.syslogPort())) {
            slow.getOutputStream().write("500 <38>1 ".getBytes(UTF_8));
            assertThatThrownBy(() -> {
                        while (true) {
                            endless.getOutputStream().write("x".repeat(10_000).getBytes(UTF_8));
                        }
                    })
                    .isInstanceOf(IOException.class);
            List<String> forms =
                    List.of("--udp --rfc3164", "--udp --rfc5424", "--tcp --rfc3164", "--tcp --octet-count");
            for (int form = 0; form < forms.size(); form++) {
                Outside.run(
                        "sh",
                        "-c",
                        Outside.program("logger") + " -n 127.0.0.1 -P " + collector.syslogPort() + " -t sshd -i "
                                + forms.get(form) + " '" + failureMessage("user" + form) + "'");
            }

            collector.awaitRows(USERS, "user0", "user1", "user2", "user3");
            collector.awaitRows("SELECT sum(n) FROM failures", "4");
            assertThat(collector.sql("SELECT sum(refused) FROM senders")).containsExactly("1");
        }
    }

    @Test
    void aMessageWithoutATimeGetsThatOfItsArrival() throws Exception {
        collector.roll = Duration.ofSeconds(1);
        collector.start();
        try (Socket sender = new Socket(InetAddress.getLoopbackAddress(), collector.syslogPort())) {
            Instant before = Instant.now();
            sender.getOutputStream().write(("<38>1 - gate sshd 1 - - " + failureMessage("a") + "\n").getBytes(UTF_8));
            collector.awaitRows("SELECT user_name FROM auth WHERE epoch(ts) >= " + before.getEpochSecond(), "a");
        }
    }

    @Test
    void aFileIsFollowedAcrossRotationTruncationAndARestart() throws Exception {
        Path log = Files.writeString(
                folder.resolve("auth.log"), failedLogin("a") + failedLogin("b").substring(0, 60));
        collector.followed = List.of(log);
        collector.roll = Duration.ofSeconds(1);
        collector.start();
        collector.awaitRows(USERS, "a");
        Files.writeString(log, failedLogin("b").substring(60), StandardOpenOption.APPEND);
        Files.move(log, folder.resolve("auth.log.1"));
        Files.writeString(log, failedLogin("c"));
        collector.awaitRows(USERS, "a", "b", "c");
        Files.writeString(log, failedLogin("d"));
        collector.awaitRows(USERS, "a", "b", "c", "d");
        collector.stop();
        Files.writeString(log, failedLogin("e"), StandardOpenOption.APPEND);
        Files.move(log, folder.resolve("auth.log.1"), StandardCopyOption.REPLACE_EXISTING);
        Files.writeString(log, failedLogin("f"));
        collector.start();
        collector.awaitRows(USERS, "a", "b", "c", "d", "e", "f");
    }

    @Test
    void aLoginCountsOnceThoughItsSessionComesAfterARestart() throws Exception {
        String start = "2026-01-01T10:00:00+00:00 web sshd[%d]: ";
        String session = start + "pam_unix(sshd:session): session opened for user %s by (uid=0)\n";
        String logins = "SELECT user_name, method FROM auth ORDER BY 1";
        Path log = Files.writeString(
                folder.resolve("auth.log"),
                start.formatted(1) + "Accepted password for a from 192.0.2.7 port 1 ssh2\n");
        collector.followed = List.of(log);
        collector.roll = Duration.ofSeconds(1);
        collector.start();
        collector.awaitRows(logins, "a\tpassword");
        collector.stop();
        Files.writeString(log, session.formatted(1, "a") + session.formatted(2, "b"), StandardOpenOption.APPEND);
        collector.start();
        collector.awaitRows(logins, "a\tpassword", "b\tpam");
    }

    @Test
    void aFollowedFileMayBeReplacedByALongerCopy() throws Exception {
        Path log = Files.writeString(folder.resolve("auth.log"), failedLogin("a"));
        collector.followed = List.of(log);
        collector.roll = Duration.ofSeconds(1);
        collector.start();
        collector.awaitRows(USERS, "a");
        Files.move(
                Files.writeString(folder.resolve("copy"), failedLogin("a") + failedLogin("b")),
                log,
                StandardCopyOption.ATOMIC_MOVE);
        collector.awaitRows(USERS, "a", "b");
    }

    @Test
    void aSendersHostNamesAndDatesCannotFillTheHeapOrTheDisk() throws Exception {
        int days = 20_000;
        String padding = "x".repeat(60_000);
        collector.start();
        try (Socket sender = new Socket(InetAddress.getLoopbackAddress(), collector.syslogPort())) {
            for (int day = 0; day < days; day++) {
                String stamp = LocalDate.of(2300, 1, 1).plusDays(day) + "T10:00:00+00:00 host" + day;
                sender.getOutputStream()
                        .write((stamp + " sshd[1]: " + failureMessage("u") + "\n" + stamp + " app[1]: " + padding
                                        + "\n")
                                .getBytes(UTF_8));
            }
            sender.shutdownOutput();
            assertThat(sender.getInputStream().read()).isNegative();
        }
        collector.stop();
        assertThat(collector.sql("SELECT count(*), max(ts) <= now() FROM auth")).containsExactly(days + "\ttrue");
        assertThat(collector.sql("SELECT notes FROM sources").toString()).contains("implausible times");
    }

    @Test
    void aWatchedFileIsTakenOnceItIsClosed() throws Exception {
        Path inbox = Files.createDirectory(folder.resolve("inbox"));
        collector.watched = List.of(inbox);
        collector.start();
        try (OutputStream open = Files.newOutputStream(inbox.resolve("open.log"))) {
            open.write(failedLogin("a").getBytes(UTF_8));
            Files.writeString(inbox.resolve("closed.log"), failedLogin("b"));
            Files.writeString(inbox.resolve("notes.txt"), "not evidence");
            collector.awaitRows(USERS, "b");
        }
        collector.awaitRows(USERS, "a", "b");
        assertThat(collector.messages()).containsOnlyOnce("notes.txt");
    }

    @Test
    void aLiveConnectionThatOutlastsRollsHasOneRowAndCanBeExtracted() throws Exception {
        Outside.require(Outside.succeeds("dumpcap", "-i", "lo", "-L"), "the right to capture on loopback");
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            collector.interfaces = List.of("lo");
            collector.captureFilter = "tcp port " + server.getLocalPort();
            collector.roll = Duration.ofSeconds(1);
            collector.keepEvidence = true;
            collector.start();
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                    Socket accepted = server.accept()) {
                for (int request = 1; request <= 2; request++) {
                    client.getOutputStream().write("GET / HTTP/1.1\r\nHost: live\r\n\r\n".getBytes(UTF_8));
                    assertThat(accepted.getInputStream().read(new byte[100])).isPositive();
                    collector.awaitRows("SELECT count(*) FROM http WHERE host = 'live'", Integer.toString(request));
                }
            }
            collector.stop();

            assertThat(collector.sql("SELECT client_packets + server_packets FROM connections"))
                    .isEqualTo(collector.sql("SELECT sum(packets) FROM flows"));
            long connection = Long.parseLong(
                    collector.sql("SELECT connection_id FROM connections").get(0));
            Extractor.Found extracted = new Extractor(collector.vault()).connection(connection, Scope.ALL);
            assertThat(extracted.gaps()).isEmpty();
            assertThat(collector.sql("SELECT sum(packets) FROM flows"))
                    .containsExactly(Long.toString(extracted.writeTo(OutputStream.nullOutputStream(), false)));
        }
    }
}
