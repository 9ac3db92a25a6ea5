package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.collector.spool.Segment;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.demo.Incident;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.IpAddress;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Moto;
import dev.tracevault.testing.Outside;
import dev.tracevault.vault.Vault;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectFlowsTest {
    private static final String FLOWS = "flows on udp";
    private static final String TOTALS = "SELECT count(*), sum(packets), sum(bytes) FROM flows";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"5", "9", "10"})
    void softflowdsTotalsEqualNfcapds(String version) throws Exception {
        Path capture = Incident.writeTo(folder).capture();
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--flows", "127.0.0.1:0", "--keep-evidence")) {
            export(capture, version, collector.port(FLOWS));
            collector.stop();

            assertThat(collector.sql(TOTALS)).containsExactly(nfcapdTotals(capture, version));
            assertThat(collector.sql("SELECT sum(flows), sum(packets), sum(bytes) FROM totals"))
                    .isEqualTo(collector.sql(TOTALS));
            collector
                    .run(
                            "extract",
                            "--out",
                            folder + "/kept",
                            "--source",
                            collector.sql("SELECT source_id FROM evidence").get(0))
                    .expect(0);
            collector
                    .run("ingest", "--as=flows", "--vault", folder + "/again", folder + "/kept")
                    .expect(0);
            assertThat(collector
                            .run("sql", "--format=tsv", "--vault", folder + "/again", TOTALS)
                            .rows())
                    .isEqualTo(collector.sql(TOTALS));
        }
    }

    @Test
    void templatesRatesAndWaitingDataSurviveARestart() throws Exception {
        byte[] flow = Frames.join(Frames.address("192.0.2.1"), Frames.i32(100));
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            exportAndStop(
                    exporter,
                    Exports.ipfix(
                            1,
                            Exports.set(2, Exports.template(256, "8:4 1:4")),
                            Exports.set(3, Exports.optionsTemplate(300, "149:4 34:4")),
                            Exports.set(300, Frames.i32(1), Frames.i32(10))),
                    Exports.ipfix(1, Exports.set(257, flow)));
            RunningServer last = exportAndStop(
                    exporter,
                    Exports.ipfix(1, Exports.set(256, flow)),
                    Exports.ipfix(1, Exports.set(2, Exports.template(257, "8:4 1:4"))));

            assertThat(last.sql("SELECT src_ip, bytes FROM flows"))
                    .containsExactly("192.0.2.1\t1000", "192.0.2.1\t1000");
            assertThat(last.sql("SELECT sum(missing_templates) FROM senders")).containsExactly("1");
        }
    }

    @Test
    void runningTotalsAndFirewallUpdatesSurviveARestart() throws Exception {
        byte[] templates =
                Exports.set(2, Exports.template(256, "8:4 85:1"), Exports.template(257, "148:1 233:1 231:1"));
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            exportAndStop(
                    exporter,
                    Exports.ipfix(1, templates, Exports.set(256, "0a000001 64"), Exports.set(257, "07 05 0a")));
            RunningServer last = exportAndStop(
                    exporter, Exports.ipfix(1, Exports.set(256, "0a000001 78"), Exports.set(257, "07 02 0d")));

            assertThat(last.sql("SELECT bytes FROM flows ORDER BY bytes")).containsExactly("3", "10", "20", "100");
        }
    }

    @Test
    void templatesThatASpoolHoldsAsExportsAreRestored() throws Exception {
        Vault vault = Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        byte[] template = Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4")));
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            try (Spool spool = new Spool(folder.resolve("vault/_spool"), vault.keys(), warning -> {})) {
                spool.drain(new Inbox(0));
                spool.endSegment();
                Segment committed = spool.waiting().get(0);
                spool.saveState(
                        committed,
                        Stream.of(Received.now(
                                Received.Kind.OLD_EXPORT,
                                IpAddress.parse("127.0.0.1").orElseThrow(),
                                exporter.getLocalPort(),
                                ByteBuffer.wrap(template))));
                spool.remove(committed);
            }

            assertThat(exportAndStop(exporter, Exports.ipfix(1, Exports.set(256, Frames.i32(77))))
                            .sql("SELECT bytes FROM flows"))
                    .containsExactly("77");
        }
    }

    @Test
    void anSflowAgentsDropsAreCounted() throws Exception {
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            byte[][] samples = IntStream.of(40, 45, 52)
                    .mapToObj(drops -> Exports.tagged(1, new byte[16], Frames.i32(drops), new byte[12]))
                    .toArray(byte[][]::new);

            assertThat(exportAndStop(exporter, Exports.sflow("192.0.2.9", samples))
                            .sql("SELECT sum(sample_drops) FROM senders"))
                    .containsExactly("12");
        }
    }

    @Test
    void lossAndGarbageAreCountedWhileGoodFlowsGoOn() throws Exception {
        try (RunningServer collector =
                new RunningServer(folder, "collect", "--flows", "0", "--roll", "1s", "--listen", "0")) {
            collector.send(FLOWS, v5(0), new byte[0], "garbage".getBytes(UTF_8), v5(1), v5(9));
            collector.awaitRows("SELECT count(*) FROM flows", "3");
            String url = "http://127.0.0.1:" + collector.port("uploads on") + "/metrics";

            assertThat(Outside.run(
                            "curl",
                            "-s",
                            "--noproxy",
                            "*",
                            "-H",
                            "Authorization: Bearer " + RunningServer.FULL_TOKEN,
                            url))
                    .contains(
                            "tracevault_sequence_gaps_total{input=\"flows\",sender=\"127.0.0.1\"} 7",
                            "tracevault_refused_total{input=\"flows\",sender=\"127.0.0.1\"} 2",
                            "tracevault_clock_offset_seconds{input=\"flows\",sender=\"127.0.0.1\"} 0");
            assertThat(Outside.run(
                                    "curl",
                                    "-s",
                                    "--noproxy",
                                    "*",
                                    "-H",
                                    "Authorization: Bearer " + RunningServer.PUSH_TOKEN,
                                    url)
                            .toString())
                    .contains("not for");
            collector.stop();
            assertThat(collector.run("status").expect(0).out()).containsPattern("flows +127.0.0.1 +5 +7 +0 +0 +0 +2");
        }
    }

    @Test
    void aConfigFileCanShutSendersOut() throws Exception {
        Files.writeString(
                folder.resolve("conf"),
                "\uFEFF# Routers\r\nFlows = 127.0.0.1:0\r\n\r\nallow = 192.0.2.0/24\r\nno-totals = true\r\n");
        try (RunningServer collector = new RunningServer(folder, "collect", "--config", folder + "/conf")) {
            collector.send(FLOWS, v5(0));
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
            collector.send(FLOWS, v5(0));

            collector.awaitMessage("Committing is delayed");
            kms.proxy().reset();
            collector.awaitMessage("Committing works again").awaitRows("SELECT count(src_ip) FROM flows", "1");
        }
    }

    static byte[] v5(int sequence) {
        return ByteBuffer.wrap(Exports.v5(5000, 0, Exports.v5Record("192.0.2.1", 100, 1000, 2000)))
                .putInt(8, (int) Instant.now().getEpochSecond())
                .putInt(16, sequence)
                .array();
    }

    private RunningServer exportAndStop(DatagramSocket exporter, byte[]... datagrams) throws Exception {
        try (RunningServer collector = new RunningServer(folder, "collect", "--flows", "0")) {
            for (byte[] datagram : datagrams) {
                exporter.send(new DatagramPacket(
                        datagram, datagram.length, InetAddress.getLoopbackAddress(), collector.port(FLOWS)));
            }
            collector.stop();
            return collector;
        }
    }

    private void export(Path capture, String version, int port) throws Exception {
        Outside.run(
                "softflowd",
                "-d",
                "-r",
                capture.toString(),
                "-v",
                version,
                "-n",
                "127.0.0.1:" + port,
                "-c",
                "none",
                "-p",
                folder + "/pid");
    }

    private String nfcapdTotals(Path capture, String version) throws Exception {
        int port;
        try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path files = Files.createDirectory(folder.resolve("nfcapd"));
        Process nfcapd = new ProcessBuilder(
                        Outside.program("nfcapd").toString(),
                        "-b",
                        "127.0.0.1",
                        "-p",
                        Integer.toString(port),
                        "-w",
                        files.toString())
                .start();
        try {
            RunningServer.await(
                    () -> files.toFile().list().length > 0 || !nfcapd.waitFor(1, TimeUnit.SECONDS),
                    () -> "nfcapd did not start");
            export(capture, version, port);
            Thread.sleep(500);
        } finally {
            nfcapd.destroy();
            nfcapd.waitFor();
        }
        return Outside.run("nfdump", "-R", files.toString(), "-I").stream()
                .filter(line -> line.matches("(Flows|Packets|Bytes): .*"))
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .collect(Collectors.joining("\t"));
    }
}
