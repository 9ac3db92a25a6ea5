package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.ingest.evidence.Extractor;
import dev.tracevault.testing.Await;
import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.io.OutputStream;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectFlowsTest {
    private static final String TOTALS = "SELECT count(*), sum(packets), sum(bytes) FROM flows";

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

    @ParameterizedTest
    @ValueSource(strings = {"5", "9", "10"})
    void softflowdsTotalsEqualNfcapds(String version) throws Exception {
        Path capture = Incident.writeTo(folder).capture();
        collector.keepEvidence = true;
        export(capture, version, collector.start().flowPort());
        collector.stop();

        assertThat(collector.sql(TOTALS)).containsExactly(nfcapdTotals(capture, version));
        assertThat(collector.sql("SELECT sum(flows), sum(packets), sum(bytes) FROM totals"))
                .isEqualTo(collector.sql(TOTALS));
        long source =
                Long.parseLong(collector.sql("SELECT source_id FROM evidence").get(0));
        try (OutputStream kept = Files.newOutputStream(folder.resolve("kept"))) {
            new Extractor(collector.vault()).writeOriginal(source, kept);
        }
        CollectorHarness again = new CollectorHarness(folder.resolve("again"));
        again.ingestExports(folder.resolve("kept"));
        assertThat(again.sql(TOTALS)).isEqualTo(collector.sql(TOTALS));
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
            exportAndStop(
                    exporter,
                    Exports.ipfix(1, Exports.set(256, flow)),
                    Exports.ipfix(1, Exports.set(2, Exports.template(257, "8:4 1:4"))));

            assertThat(collector.sql("SELECT src_ip, bytes FROM flows"))
                    .containsExactly("192.0.2.1\t1000", "192.0.2.1\t1000");
            assertThat(collector.sql("SELECT sum(missing_templates) FROM senders"))
                    .containsExactly("1");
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
            exportAndStop(exporter, Exports.ipfix(1, Exports.set(256, "0a000001 78"), Exports.set(257, "07 02 0d")));

            assertThat(collector.sql("SELECT bytes FROM flows ORDER BY bytes")).containsExactly("3", "10", "20", "100");
        }
    }

    @Test
    void templatesThatASpoolHoldsAsExportsAreRestored() throws Exception {
        byte[] template = Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4")));
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            collector.saveOldTemplate(exporter.getLocalPort(), template);
            exportAndStop(exporter, Exports.ipfix(1, Exports.set(256, Frames.i32(77))));

            assertThat(collector.sql("SELECT bytes FROM flows")).containsExactly("77");
        }
    }

    @Test
    void anSflowAgentsDropsAreCounted() throws Exception {
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            byte[][] samples = IntStream.of(40, 45, 52)
                    .mapToObj(drops -> Exports.tagged(1, new byte[16], Frames.i32(drops), new byte[12]))
                    .toArray(byte[][]::new);
            exportAndStop(exporter, Exports.sflow("192.0.2.9", samples));

            assertThat(collector.sql("SELECT sum(sample_drops) FROM senders")).containsExactly("12");
        }
    }

    @Test
    void lossAndGarbageAreCountedWhileGoodFlowsGoOn() throws Exception {
        collector.roll = Duration.ofSeconds(1);
        try (DatagramSocket exporter = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            collector
                    .start()
                    .sendFlows(
                            exporter,
                            Exports.currentV5(0),
                            new byte[0],
                            "garbage".getBytes(UTF_8),
                            Exports.currentV5(1),
                            Exports.currentV5(9));
        }
        collector.awaitRows("SELECT count(*) FROM flows", "3");

        assertThat(collector.metrics().lines())
                .contains(
                        "tracevault_sequence_gaps_total{input=\"flows\",sender=\"127.0.0.1\"} 7",
                        "tracevault_refused_total{input=\"flows\",sender=\"127.0.0.1\"} 2",
                        "tracevault_clock_offset_seconds{input=\"flows\",sender=\"127.0.0.1\"} 0");
        collector.stop();
        assertThat(collector.sql("SELECT sum(sequence_gaps), sum(refused) FROM senders"))
                .containsExactly("7\t2");
    }

    private void exportAndStop(DatagramSocket exporter, byte[]... datagrams) throws Exception {
        collector.start().sendFlows(exporter, datagrams);
        collector.stop();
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
            Await.until(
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
