package dev.tracevault.ingest;

import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.tcp;
import static dev.tracevault.testing.Frames.udp;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the decoders to what other programs write and read. */
class ExportAgreementTest {
    private static final Column[] TRAFFIC = {
        Flows.SRC_IP,
        Flows.DST_IP,
        Flows.SRC_PORT,
        Flows.DST_PORT,
        Flows.PROTOCOL,
        Flows.TCP_FLAGS,
        Flows.PACKETS,
        Flows.BYTES
    };

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"5", "9", "10"})
    void whatSoftflowdExportsOfACaptureIsWhatTheCaptureGives(String version) throws Exception {
        Path traffic = Files.write(
                folder.resolve("traffic.pcap"), traffic(!version.equals("5")).pcap());
        ExportIngest direct = new ExportIngest(folder.resolve("direct"), 2, false);
        ExportIngest exported = new ExportIngest(folder.resolve("exported"), 2, true);

        Files.createDirectories(direct.folder());
        direct.ingest(traffic);
        InputReport report = exported.ingest(softflowd(traffic, version).pcap());

        assertThat(report.problems()).isEmpty();
        assertThat(exported.select(TRAFFIC)).hasSize(100).isEqualTo(direct.select(TRAFFIC));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-o csv", "-o csv -q", "-o json", "-o json -q"})
    void whatNfdumpPrintsOfACaptureIsWhatTheCaptureGives(String format) throws Exception {
        Path traffic = Files.write(folder.resolve("traffic.pcap"), traffic(true).pcap());
        String collected = Files.createDirectory(folder.resolve("collected")).toString();
        Outside.run("nfpcapd", "-r", traffic.toString(), "-w", collected);
        List<String> export = Outside.run(
                "nfdump",
                Stream.concat(Stream.of("-R", collected), Stream.of(format.split(" ")))
                        .toArray(String[]::new));
        ExportIngest direct = new ExportIngest(Files.createDirectory(folder.resolve("direct")), 2, false);
        ExportIngest exported = new ExportIngest(folder.resolve("exported"), 2, false);
        direct.ingest(traffic);

        InputReport report = exported.ingest(String.join("\n", export).getBytes(UTF_8));

        assertThat(report.problems()).isEmpty();
        assertThat(exported.select(TRAFFIC)).hasSize(100).isEqualTo(direct.select(TRAFFIC));
    }

    /** The totals were found with tshark and nfcapd. */
    @Test
    void realExportersGiveTheirKnownTotals() throws IOException {
        Path corpus = Outside.corpus("flows");
        List<String> expected = Files.readAllLines(corpus.resolve("expected.tsv")).stream()
                .skip(1)
                .toList();
        assertThat(expected).isNotEmpty();
        for (String line : expected) {
            String[] cells = line.split("\t", -1);
            ExportIngest vault = new ExportIngest(Files.createDirectory(folder.resolve(cells[0])), 2, true);
            vault.ingest(corpus.resolve(cells[0]));

            assertThat(vault.select(Table.TS).size() + " " + sum(vault, Flows.EXPORTED_PACKETS) + " "
                            + sum(vault, Flows.EXPORTED_BYTES))
                    .as(cells[0])
                    .isEqualTo(cells[1] + " " + cells[2] + " " + cells[3]);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "v5-juniper-mx80, 3989000",
        "v9-cisco-two-samplers, 32332000",
        "ipfix-cisco-ipv6-sampled, 2721792",
        "v9-data-before-template, 5832900",
        "v9-cisco-asa, 606"
    })
    void realExportersAreScaledAndCountedOnce(String name, long bytes) {
        ExportIngest vault = new ExportIngest(folder, 2, true);
        vault.ingest(Outside.corpus("flows").resolve(name + ".pcap"));

        assertThat(sum(vault, Flows.BYTES)).isEqualTo(bytes);
    }

    private static long sum(ExportIngest vault, Column column) {
        return vault.select(column).stream()
                .filter(value -> !value.equals("null"))
                .mapToLong(Long::parseLong)
                .sum();
    }

    private static Recording traffic(boolean withIpv6) {
        Random random = new Random(1);
        Recording recording = new Recording();
        for (int index = 0; index < 300; index++) {
            int flow = index % 100;
            String network = withIpv6 && flow % 3 == 0 ? "2001:db8::" : "10.0.0.";
            byte[] payload = new byte[random.nextInt(1000)];
            byte[] segment = flow % 2 == 0
                    ? tcp(40_000 + flow, 9, index, 0, Frames.ACK, payload)
                    : udp(40_000 + flow, 9, payload);
            recording.ip(index * 1000L, ip(network + (flow + 1), network + 200, flow % 2 == 0 ? 6 : 17, segment));
        }
        return recording;
    }

    /** The datagrams are few enough to wait in the socket until softflowd has ended. */
    private Recording softflowd(Path traffic, String version) throws Exception {
        Recording exports = new Recording();
        try (DatagramChannel collector =
                DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            String target = InetAddress.getLoopbackAddress().getHostAddress() + ":"
                    + collector.socket().getLocalPort();
            Outside.run(
                    "softflowd",
                    "-d",
                    "-6",
                    "-r",
                    traffic.toString(),
                    "-v",
                    version,
                    "-n",
                    target,
                    "-c",
                    "none",
                    "-p",
                    folder.resolve("pid").toString());
            collector.configureBlocking(false);
            for (ByteBuffer datagram = ByteBuffer.allocate(65_535);
                    collector.receive(datagram) != null;
                    datagram.clear()) {
                exports.ip(
                        0,
                        ip(
                                "192.0.2.1",
                                "192.0.2.2",
                                17,
                                udp(50_000, 2055, Arrays.copyOf(datagram.array(), datagram.position()))));
            }
        }
        return exports;
    }
}
