package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.net.TlsFiles;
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
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectLogsTest {
    private static final String USERS = "SELECT user_name FROM auth ORDER BY 1";

    /** The collector holds old times back for some seconds, to see whether they are a clock's or a backlog's. */
    @SuppressWarnings("TimeInStaticInitializer") // A user's line must be the same each time.
    private static final Instant NOW = Instant.now();

    @TempDir
    Path folder;

    @Test
    void loggerIsHeardInEveryFormBesideSlowAndEndlessSenders() throws Exception {
        try (RunningServer collector = new RunningServer(
                        folder,
                        "collect",
                        "--syslog",
                        "0",
                        "--roll",
                        "1s",
                        "--keep",
                        "failures=SELECT sum(attempts) AS n FROM auth HAVING n > 0");
                Socket slow = new Socket(InetAddress.getLoopbackAddress(), collector.port("syslog on tcp"));
                Socket endless = new Socket(InetAddress.getLoopbackAddress(), collector.port("syslog on tcp"))) {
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
                        Outside.program("logger") + " -n 127.0.0.1 -P " + collector.port("syslog on tcp")
                                + " -t sshd -i " + forms.get(form) + " '" + failure("user" + form) + "'");
            }

            collector.awaitRows(USERS, "user0", "user1", "user2", "user3");
            collector.awaitRows("SELECT sum(n) FROM failures", "4");
            assertThat(collector.sql("SELECT sum(refused) FROM senders")).containsExactly("1");
        }
    }

    @Test
    void aMessageWithoutATimeGetsThatOfItsArrival() throws Exception {
        try (RunningServer collector = new RunningServer(folder, "collect", "--syslog", "0", "--roll", "1s");
                Socket sender = new Socket(InetAddress.getLoopbackAddress(), collector.port("syslog on tcp"))) {
            Instant before = Instant.now();
            sender.getOutputStream().write(("<38>1 - gate sshd 1 - - " + failure("a") + "\n").getBytes(UTF_8));
            collector.awaitRows("SELECT user_name FROM auth WHERE epoch(ts) >= " + before.getEpochSecond(), "a");
        }
    }

    @Test
    void aFileIsFollowedAcrossRotationTruncationAndARestart() throws Exception {
        Path log = Files.writeString(
                folder.resolve("auth.log"), line("a") + line("b").substring(0, 60));
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--follow", log.toString(), "--roll", "1s")) {
            collector.awaitRows(USERS, "a");
            Files.writeString(log, line("b").substring(60), StandardOpenOption.APPEND);
            Files.move(log, folder.resolve("auth.log.1"));
            Files.writeString(log, line("c"));
            collector.awaitRows(USERS, "a", "b", "c");
            Files.writeString(log, line("d"));
            collector.awaitRows(USERS, "a", "b", "c", "d");
        }
        Files.writeString(log, line("e"), StandardOpenOption.APPEND);
        Files.move(log, folder.resolve("auth.log.1"), StandardCopyOption.REPLACE_EXISTING);
        Files.writeString(log, line("f"));
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--follow", log.toString(), "--roll", "1s")) {
            collector.awaitRows(USERS, "a", "b", "c", "d", "e", "f");
        }
    }

    @Test
    void aLoginCountsOnceThoughItsSessionComesAfterARestart() throws Exception {
        String start = "2026-01-01T10:00:00+00:00 web sshd[%d]: ";
        String session = start + "pam_unix(sshd:session): session opened for user %s by (uid=0)\n";
        String logins = "SELECT user_name, method FROM auth ORDER BY 1";
        Path log = Files.writeString(
                folder.resolve("auth.log"),
                start.formatted(1) + "Accepted password for a from 192.0.2.7 port 1 ssh2\n");
        String[] collect = {"collect", "--follow", log.toString(), "--roll", "1s"};
        try (RunningServer collector = new RunningServer(folder, collect)) {
            collector.awaitRows(logins, "a\tpassword");
        }
        Files.writeString(log, session.formatted(1, "a") + session.formatted(2, "b"), StandardOpenOption.APPEND);
        try (RunningServer collector = new RunningServer(folder, collect)) {
            collector.awaitRows(logins, "a\tpassword", "b\tpam");
        }
    }

    @Test
    void aFollowedFileMayBeReplacedByALongerCopy() throws Exception {
        Path log = Files.writeString(folder.resolve("auth.log"), line("a"));
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--follow", log.toString(), "--roll", "1s")) {
            collector.awaitRows(USERS, "a");
            Files.move(
                    Files.writeString(folder.resolve("copy"), line("a") + line("b")),
                    log,
                    StandardCopyOption.ATOMIC_MOVE);
            collector.awaitRows(USERS, "a", "b");
        }
    }

    @Test
    void aSendersHostNamesAndDatesCannotFillTheHeapOrTheDisk() throws Exception {
        int days = 20_000;
        String padding = "x".repeat(60_000);
        try (RunningServer collector = new RunningServer(folder, "collect", "--syslog", "0", "--no-totals")) {
            try (Socket sender = new Socket(InetAddress.getLoopbackAddress(), collector.port("syslog on tcp"))) {
                for (int day = 0; day < days; day++) {
                    String stamp = LocalDate.of(2300, 1, 1).plusDays(day) + "T10:00:00+00:00 host" + day;
                    sender.getOutputStream()
                            .write((stamp + " sshd[1]: " + failure("u") + "\n" + stamp + " app[1]: " + padding + "\n")
                                    .getBytes(UTF_8));
                }
                sender.shutdownOutput();
                assertThat(sender.getInputStream().read()).isNegative();
            }
            collector.stop();
            assertThat(collector.sql("SELECT count(*), max(ts) <= now() FROM auth"))
                    .containsExactly(days + "\ttrue");
            assertThat(collector.sql("SELECT notes FROM sources").toString()).contains("implausible times");
        }
    }

    @Test
    void aWatchedFileIsTakenOnceItIsClosed() throws Exception {
        Path inbox = Files.createDirectory(folder.resolve("inbox"));
        try (RunningServer collector = new RunningServer(folder, "collect", "--watch", inbox.toString())) {
            try (OutputStream open = Files.newOutputStream(inbox.resolve("open.log"))) {
                open.write(line("a").getBytes(UTF_8));
                Files.writeString(inbox.resolve("closed.log"), line("b"));
                Files.writeString(inbox.resolve("notes.txt"), "not evidence");
                collector.awaitRows(USERS, "b");
            }
            collector.awaitRows(USERS, "a", "b");
            assertThat(collector.messages()).containsOnlyOnce("notes.txt");
        }
    }

    @Test
    void uploadsAndSyslogGoOverTls() throws Exception {
        String certificate = folder + "/cert.pem";
        Outside.run(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=test",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                folder + "/key.pem",
                "-out",
                certificate);
        String log = Files.writeString(folder.resolve("auth.log"), line("a")).toString();
        String large = Files.writeString(folder.resolve("large.log"), line("z").repeat(2000))
                .toString();
        try (RunningServer collector = new RunningServer(
                folder,
                "collect",
                "--listen",
                "0",
                "--syslog",
                "0",
                "--syslog-tls",
                "--roll",
                "1s",
                "--max-upload",
                "100K",
                "--tls-cert",
                certificate,
                "--tls-key",
                folder + "/key.pem")) {
            String url = "https://127.0.0.1:" + collector.port("uploads on");
            Function<String, String> curl = options -> "curl -s --noproxy '*' -w ' %{http_code}' --cacert "
                    + certificate + " " + options + " " + url + "/api/push?name=x";
            String token = "-H 'Authorization: Bearer " + RunningServer.PUSH_TOKEN + "' ";

            assertThat(collector
                            .run("push", log, "--to", url, "--ca", certificate)
                            .expect(0)
                            .err())
                    .contains("1 record committed");
            assertThat(collector.sql(USERS)).containsExactly("a");
            assertThat(Outside.run("sh", "-c", curl.apply(token + "--data-binary @" + log))
                            .toString())
                    .contains("already_ingested", " 200");
            assertThat(Outside.run("sh", "-c", curl.apply("--data-binary @" + log))
                            .toString())
                    .contains(" 401");
            assertThat(Outside.run("sh", "-c", curl.apply(token + "--data-binary @" + large))
                            .toString())
                    .contains(" 413");
            assertThat(collector
                            .run("push", large, "--to", url, "--ca", certificate)
                            .expect(1)
                            .err())
                    .contains("--max-upload");
            collector.run("push", log, "--to", url).expect(1);
            try (Socket sender = TlsFiles.trusting(Path.of(certificate))
                    .getSocketFactory()
                    .createSocket("127.0.0.1", collector.port("syslog on tls"))) {
                sender.getOutputStream().write(line("b").getBytes(UTF_8));
                collector.awaitRows(USERS, "a", "b");
            }
        }
    }

    @Test
    void aLiveConnectionThatOutlastsRollsHasOneRowAndCanBeExtracted() throws Exception {
        Outside.require(Outside.succeeds("dumpcap", "-i", "lo", "-L"), "the right to capture on loopback");
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                RunningServer collector = new RunningServer(
                                folder,
                                "collect",
                                "--interface",
                                "lo",
                                "--filter",
                                "tcp port " + server.getLocalPort(),
                                "--roll",
                                "1s",
                                "--keep-evidence")
                        .awaitMessage("listening")) {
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
            assertThat(collector
                            .run(
                                    "extract",
                                    "--out",
                                    folder + "/out",
                                    "--connection",
                                    collector
                                            .sql("SELECT connection_id FROM connections")
                                            .get(0))
                            .expect(0)
                            .err())
                    .contains("Wrote "
                            + collector.sql("SELECT sum(packets) FROM flows").get(0) + " packets");
        }
    }

    static String line(String user) {
        return NOW + " web sshd[" + Math.abs(user.hashCode() % 99_999) + "]: " + failure(user) + "\n";
    }

    private static String failure(String user) {
        return "Failed password for " + user + " from 192.0.2.7 port " + (1024 + Math.abs(user.hashCode() % 60_000))
                + " ssh2";
    }
}
