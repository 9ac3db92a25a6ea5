package dev.tracevault.ingest;

import static dev.tracevault.testing.Exports.flowSample;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.sampledHeader;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.sflow;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v5;
import static dev.tracevault.testing.Exports.v5Record;
import static dev.tracevault.testing.Frames.ethernet;
import static dev.tracevault.testing.Frames.fragment;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.tcp;
import static dev.tracevault.testing.Frames.u16;
import static dev.tracevault.testing.Frames.udp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.model.Column;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlowExportFormatTest {
    private static final byte[] TEMPLATE = set(2, template(256, "1:4"));

    @TempDir
    Path folder;

    @Test
    void aCaptureIsTrafficUntilFlowsAreAskedFor() throws IOException {
        byte[] capture =
                capture(ipfix(0, TEMPLATE, set(256, i32(7))), new byte[20]).pcap();

        InputReport traffic = new ExportIngest(folder, 2, false).ingest(capture);
        InputReport flows = asFlows().ingest(capture);

        assertThat(traffic.hints()).singleElement().asString().contains("with --as flows");
        assertThat(flows.status()).isEqualTo(InputReport.Status.NEW);
        assertThat(flows.kind()).isEqualTo("pcap-flows");
        assertThat(flows.notes()).isEqualTo(Map.of("packets that are not flow exports", 1L));
        assertThat(flows.problems()).isEmpty();
        assertThat(asFlows().select(Flows.EXPORTED_BYTES, Flows.EXPORTER)).containsExactly("7 192.0.2.1", "null null");
    }

    @Test
    void anExportThatAMirrorPortCopiedCountsOnce() throws IOException {
        byte[] capture = capture(ipfix(0, TEMPLATE, set(256, i32(7))))
                .mirrored(12, List.of(frame -> frame))
                .pcap();

        assertThat(asFlows().ingest(capture).notes()).isEqualTo(Map.of(DuplicateFilter.NOTE, 1L));
        assertThat(asFlows().select(Flows.EXPORTED_BYTES)).containsExactly("7");
    }

    @Test
    void aDnsQueryThatStartsLikeAnExportIsNotOne() throws IOException {
        byte[] query = join("0100 0001 0000 0000 0000 07 6578616d706c65 03 6f7267 00 0001 0001");
        byte[] capture = capture(join("0005", query), join("0009", query), join("000a", query))
                .pcap();

        assertThat(new ExportIngest(folder.resolve("traffic"), 2, false)
                        .ingest(capture)
                        .hints())
                .isEmpty();
        assertThat(asFlows().ingest(capture).notes())
                .isEqualTo(Map.of("exports, or parts of them, that are not understood", 3L));
        assertThat(asFlows().select(Flows.BYTES)).isEmpty();
    }

    @Test
    void aCaptureWithoutExportsSaysSo() throws IOException {
        assertThat(asFlows().ingest(capture(new byte[20]).pcap()).hints())
                .singleElement()
                .asString()
                .contains("without --as flows");
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, 192.0.2.2", "2001:db8::1, 2001:db8::2"})
    void fragmentsAreJoinedInAnyOrderAndMissingOnesAreCounted(String exporter, String collector) throws IOException {
        byte[] datagram = udp(50_000, 9, ipfix(0, TEMPLATE, set(256, i32(1), i32(2), i32(3), i32(4))));
        Recording recording = new Recording()
                .ip(0, fragment(exporter, collector, 17, 1, datagram, 48, 56))
                .ip(1, fragment(exporter, collector, 17, 1, datagram, 0, 48))
                .ip(2, fragment(exporter, collector, 17, 2, datagram, 0, 48))
                .ip(3, fragment(exporter, collector, 17, 3, datagram, 48, 56));

        InputReport report = asFlows().ingest(recording.pcapng(ByteOrder.BIG_ENDIAN, 6));

        assertThat(asFlows().select(Flows.BYTES)).containsExactly("1", "1", "2", "2", "3", "4");
        assertThat(report.notes())
                .isEqualTo(Map.of(
                        "exports that are cut short",
                        1L,
                        "UDP packets whose header is cut short, or whose first fragment is missing",
                        1L));
    }

    @Test
    void sampledHeadersAreReadLikePackets() throws IOException {
        byte[] tcp = ethernet(ip("10.0.0.1", "10.0.0.2", 6, tcp(40_000, 443, 0, 0, Frames.ACK, new byte[960])));
        byte[] icmp = ethernet(ip("2001:db8::1", "2001:db8::2", 58, join("8000", new byte[8])));
        byte[] first = ethernet(fragment("10.0.0.3", "10.0.0.2", 17, 1, udp(5000, 53, new byte[200]), 0, 80));
        byte[] arp = join(new byte[12], "0806", new byte[46]);
        asFlows()
                .ingest(capture(
                                sflow(
                                        "192.0.2.9",
                                        Stream.of(tcp, icmp, first, arp)
                                                .map(frame -> flowSample(10, sampledHeader(frame)))
                                                .toArray(byte[][]::new)),
                                ipfix(
                                        0,
                                        set(2, template(256, "312:2 315:65535")),
                                        set(256, u16(tcp.length), "36", Arrays.copyOf(tcp, 54))))
                        .pcap());

        assertThat(asFlows()
                        .select(
                                Flows.SRC_IP,
                                Flows.DST_PORT,
                                Flows.TCP_FLAGS,
                                Flows.ICMP_TYPE,
                                Flows.BYTES,
                                Flows.EXPORTED_BYTES))
                .containsExactly(
                        "10.0.0.1 443 16 null 1000 null",
                        "10.0.0.1 443 16 null 10000 1018",
                        "10.0.0.3 53 null null 1000 118",
                        "2001:db8::1 null null 128 500 68",
                        "null null null null 640 64");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGrownFileAddsOnlyItsNewRecordsWithItsOldTemplates(boolean captured) throws IOException {
        byte[][] messages = {
            ipfix(0, TEMPLATE, set(256, i32(1))), ipfix(0, set(256, i32(2))), ipfix(0, set(256, i32(3)))
        };
        byte[] whole = captured ? capture(messages).pcap() : join((Object[]) messages);

        InputReport cut = asFlows().ingest(Arrays.copyOf(whole, whole.length - 3));
        InputReport grown = asFlows().ingest(whole);

        assertThat(cut.problems()).singleElement().asString().contains("at offset", "cut short");
        assertThat(grown.status()).isEqualTo(InputReport.Status.GROWN);
        assertThat(grown.records()).isEqualTo(1);
        assertThat(asFlows().pipe(whole).status()).isEqualTo(InputReport.Status.ALREADY_INGESTED);
        assertThat(asFlows().select(Flows.BYTES)).containsExactly("1", "2", "3");
    }

    @Test
    void capturesAndIpfixFilesDoNotShareTemplates() throws IOException {
        byte[] data = ipfix(0, set(256, i32(1)));
        byte[] template = ipfix(0, TEMPLATE);

        List<InputReport> reports = asFlows()
                .ingest(
                        Files.write(folder.resolve("a"), capture(data).pcap()),
                        Files.write(folder.resolve("b"), capture(template).pcap()),
                        Files.write(folder.resolve("d"), data));

        assertThat(reports)
                .filteredOn(report -> !report.problems().isEmpty())
                .singleElement()
                .extracting(InputReport::kind)
                .isEqualTo("ipfix");
        assertThat(asFlows().select(Flows.BYTES, Flows.EXPORTER)).containsExactly("1 192.0.2.1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"netflow-v5", "ipfix", "pcap-flows"})
    void threadsAndPipesGiveTheSameRows(String kind) throws IOException {
        Random random = new Random(1);
        byte[][] messages = new byte[1000][];
        for (int index = 0; index < messages.length; index++) {
            byte[][] records = Stream.generate(
                            () -> v5Record("10.0.0." + random.nextInt(256), random.nextInt(), 0, random.nextInt(9999)))
                    .limit(30)
                    .toArray(byte[][]::new);
            byte[] template = set(2, template(256, index % 200 == 7 ? "8:4 0:16 1:4 0:24" : "12:4 0:16 2:4 0:24"));
            messages[index] = kind.equals("netflow-v5")
                    ? v5(9999, 0, records)
                    : ipfix(0, set(256, (Object[]) records), index % 100 == 7 ? template : "");
        }
        byte[] file = kind.equals("pcap-flows") ? capture(messages).pcap() : join((Object[]) messages);
        ExportIngest one = new ExportIngest(folder.resolve("one"), 1, true);
        ExportIngest many = new ExportIngest(folder.resolve("many"), 5, kind.equals("pcap-flows"));
        Column[] columns = Flows.TABLE.columns().toArray(Column[]::new);

        Files.createDirectories(one.folder());
        assertThat(one.pipe(file).kind()).isEqualTo(kind);
        assertThat(many.ingest(file).records()).isEqualTo(30_000);
        assertThat(many.select(columns)).hasSize(30_000).isEqualTo(one.select(columns));
    }

    private ExportIngest asFlows() {
        return new ExportIngest(folder, 2, true);
    }

    private static Recording capture(byte[]... datagrams) {
        Recording recording = new Recording();
        for (byte[] datagram : datagrams) {
            recording.ip(recording.size(), ip("192.0.2.1", "192.0.2.2", 17, udp(50_000, 1234, datagram)));
        }
        return recording;
    }
}
