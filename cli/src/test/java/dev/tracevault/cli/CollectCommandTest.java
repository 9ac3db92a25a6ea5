package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.net.TlsFiles;
import dev.tracevault.testing.AuthLines;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Moto;
import dev.tracevault.testing.Outside;
import dev.tracevault.vault.Vault;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options and the printed text of {@code collect}. The collector's own module tests what it receives and stores. */
class CollectCommandTest {
    private static final String FLOWS = "flows on udp";
    private static final String USERS = "SELECT user_name FROM auth ORDER BY 1";

    @TempDir
    Path folder;

    @Test
    void lossShowsInTheMetricsAndInStatusAndEvidenceCanBeExtracted() throws Exception {
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--flows=0", "--roll=1s", "--listen=0", "--keep-evidence")) {
            collector.send(
                    FLOWS,
                    Exports.currentV5(0),
                    new byte[0],
                    "garbage".getBytes(UTF_8),
                    Exports.currentV5(1),
                    Exports.currentV5(9));
            collector.awaitRows("SELECT sum(flows) FROM totals", "3");

            assertThat(collector
                            .client(RunningServer.METRICS_TOKEN)
                            .call("GET /metrics", "")
                            .body())
                    .contains("tracevault_sequence_gaps_total{input=\"flows\",sender=\"127.0.0.1\"} 7");
            assertThat(collector
                            .client(RunningServer.PUSH_TOKEN)
                            .call("GET /metrics", "")
                            .body())
                    .contains("not for");
            collector.stop();
            assertThat(collector.messages()).doesNotContain(RunningServer.METRICS_TOKEN);
            assertThat(collector.run("status").expect(0).out()).containsPattern("flows +127.0.0.1 +5 +7 +0 +0 +0 +2");
            String source = collector.sql("SELECT source_id FROM evidence").get(0);
            collector
                    .run("extract", "--out", folder + "/kept", "--source", source)
                    .expect(0);
        }
    }

    @Test
    void statusShowsTheOffsetOfASendersClock() throws Exception {
        try (RunningServer collector = new RunningServer(folder, "collect", "--syslog=0", "--roll=1s", "--no-detect")
                .awaitMessage("listening")) {
            String time = DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss", Locale.ROOT)
                    .format(Instant.now().atOffset(ZoneOffset.ofHours(-5)));
            collector.send(
                    "syslog on udp",
                    ("<38>" + time + " west sshd[1]: " + AuthLines.failureMessage("a")).getBytes(UTF_8));
            collector.awaitRows(USERS, "a");
            collector.stop();

            assertThat(collector.run("status").expect(0).out()).containsPattern("syslog +127.0.0.1 .* -18,?000");
        }
    }

    @Test
    void aFollowedFileTakesTheStatedYearAndZone() throws Exception {
        Path log = Files.writeString(
                folder.resolve("auth.log"), "Dec 31 23:59:00 web sshd[1]: " + AuthLines.failureMessage("a") + "\n");
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--follow=" + log, "--year=2019", "--zone=+02:00")) {
            collector.awaitMessage("listening").stop();

            assertThat(collector.sql("SELECT strftime(ts, '%Y-%m-%d %H:%M') FROM auth"))
                    .containsExactly("2019-12-31 21:59");
        }
    }

    @Test
    @Tag("slow")
    void anInterfaceIsCapturedThroughItsFilter() throws Exception {
        Outside.require(Outside.succeeds("dumpcap", "-i", "lo", "-L"), "the right to capture on loopback");
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
                RunningServer collector = new RunningServer(
                                folder, "collect", "--interface=lo", "--filter=udp port " + socket.getLocalPort())
                        .awaitMessage("listening")) {
            socket.send(new DatagramPacket(new byte[1], 1, socket.getLocalSocketAddress()));
            collector.stop();

            assertThat(collector.sql("SELECT sum(packets) FROM flows")).containsExactly("1");
        }
    }

    @Test
    void aConfigFileCanShutSendersOut() throws Exception {
        Files.writeString(
                folder.resolve("conf"),
                "\uFEFF# Routers\r\nFlows = 127.0.0.1:0\r\n\r\nallow = 192.0.2.0/24\r\nno-totals = true\r\n");
        try (RunningServer collector = new RunningServer(folder, "collect", "--config", folder + "/conf")) {
            collector.send(FLOWS, Exports.currentV5(0));
            collector.stop();

            assertThat(collector.sql("SELECT (SELECT count(*) FROM flows), sum(refused) FROM senders"))
                    .containsExactly("0\t1");
        }
    }

    @Test
    void aKmsOutageDelaysCommitsAndThenEnds() throws Exception {
        Moto kms = Moto.shared();
        Outcome.of(
                        folder.resolve("vault"),
                        folder.resolve("keystore"),
                        new byte[0],
                        "init",
                        "--master-key",
                        kms.newMasterKey())
                .expect(0);
        kms.proxy().goDown();
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--flows", "0", "--roll", "1s", "--no-totals")) {
            collector.awaitMessage("starting is delayed");
            kms.proxy().reset();
            collector.awaitMessage("listening");
            // It keeps the keys that it has, so only a new one makes it ask again.
            AtomicBoolean isDown = new AtomicBoolean();

            Vault vault = Vault.open(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
            vault.keys().names().forEach(vault.keys()::newest);
            kms.proxy()
                    .answer(
                            request -> request.isDecrypt() && isDown.getAndSet(true),
                            Moto.error(500, "KMSInternalException"));
            vault.keyChanges().rotate(List.of("addresses"));
            collector.send(FLOWS, Exports.currentV5(0));

            collector.awaitMessage("Committing is delayed");
            kms.proxy().reset();
            collector.awaitMessage("Committing works again").awaitRows("SELECT count(src_ip) FROM flows", "1");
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
        String[] withKey = {"collect", "--syslog=0", "--tls-cert", certificate, "--tls-key", folder + "/key.pem"};
        assertThat(run(withKey, "--syslog-client-ca=" + certificate).expect(2).err())
                .contains("needs --syslog-tls");
        assertThat(run(withKey, "--syslog-tls", "--syslog-client-ca=" + folder + "/key.pem")
                        .expect(1)
                        .err())
                .contains("cannot read PEM certificates from " + folder + "/key.pem");
        String log = Files.writeString(folder.resolve("auth.log"), AuthLines.failedLogin("a"))
                .toString();
        String large = Files.writeString(
                        folder.resolve("large.log"), AuthLines.failedLogin("z").repeat(2000))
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
                sender.getOutputStream().write(AuthLines.failedLogin("b").getBytes(UTF_8));
                collector.awaitRows(USERS, "a", "b");
            }
        }
    }

    private Outcome run(String[] command, String... options) {
        String[] arguments =
                Stream.concat(Stream.of(command), Stream.of(options)).toArray(String[]::new);
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
