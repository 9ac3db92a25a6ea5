package dev.tracevault.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.commit.InputReport.Status;
import dev.tracevault.ingest.format.DecoderContext;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.ingest.format.InputFormat;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.ingest.format.NfdumpFormat;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.nfdump.NfdumpExport;
import dev.tracevault.model.Source;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.testing.CollectedRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NfdumpFormatTest {
    private static final String OLD = """
            ts,te,td,sa,da,sp,dp,pr,flg,ipkt,ibyt
            2026-01-25 10:00:00,2026-01-25 10:00:02,2.000,192.0.2.1,192.0.2.2,4000,443,TCP,...AP.SF,5,500
            2026-01-25 10:00:01,2026-01-25 10:00:01,0.000,2001:db8::1,2001:db8::2,0,260,ICMP6,........,1,64
            Summary
            flows,bytes,packets,avg_bps,avg_pps,avg_bpp
            2,564,6,0,0,94
            """;

    private static final String NEW = """
            firstSeen,duration,proto,srcAddr,srcPort,dstAddr,dstPort,flags,packets,bytes,flows
            2026-01-25 10:00:00.000,2.000,6,192.0.2.1,4000,192.0.2.2,443,...AP.SF,5,500,1
            2026-01-25 10:00:01.000,0.000,58,2001:db8::1,0,2001:db8::2,1.4,........,1,64,1
            """;

    private static final String FAST = """
            cnt,af,firstSeen,lastSeen,proto,srcAddr,srcPort,dstAddr,dstPort,flags,packets,bytes
            1,2,1769335200000,1769335202000,6,192.0.2.1,4000,192.0.2.2,443,...AP.SF,5,500
            2,10,1769335201000,1769335201000,58,2001:db8::1,0,2001:db8::2,260,........,1,64
            """;

    private static final String JSON_LINES = """
            {"first":"2026-01-25T10:00:00.000","last":"2026-01-25T10:00:02.000","in_packets":5,"in_bytes":500,\
            "proto":6,"tcp_flags":"...AP.SF","src_port":4000,"dst_port":443,"src4_addr":"192.0.2.1","dst4_addr":"192.0.2.2"}
            {"first":"2026-01-25T10:00:01.000","last":"1970-01-01T01:00:00.000","in_packets":1,"in_bytes":64,"proto":58,\
            "icmp_type":1,"icmp_code":4,"src4_addr":"0.0.0.0","src6_addr":"2001:db8::1","dst6_addr":"2001:db8::2"}
            """;

    private static final String JSON_WITHOUT_BRACKETS = JSON_LINES.replace("}\n{", "},\n{");
    private static final String JSON = "[\n" + JSON_WITHOUT_BRACKETS + "]\n";

    private static final String[] COLUMNS =
            "ts end_ts src_ip dst_ip src_port dst_port protocol tcp_flags icmp_type icmp_code packets bytes".split(" ");

    private static final List<String> ROWS = List.of(
            "1769335200000000 1769335202000000 192.0.2.1 192.0.2.2 4000 443 6 27 null null 5 500",
            "1769335201000000 1769335201000000 2001:db8::1 2001:db8::2 null null 58 null 1 4 1 64");

    @TempDir
    Path folder;

    private Source source = new Source(1, 0);
    private SamplingOverrides rates = SamplingOverrides.NONE;
    private LocalTimes localTimes = LocalTimes.UNSTATED;

    static Stream<String> forms() {
        return Stream.of(
                OLD,
                NEW,
                FAST,
                JSON,
                JSON_LINES,
                JSON_WITHOUT_BRACKETS,
                JSON.replace("\"first", "\"t_first").replace("\"last", "\"t_last"),
                NEW.replace("2026-01-25 10:00:0", "176933520"),
                OLD.replace("...AP.SF", "  0x1b"),
                NEW.replace("firstSeen", "First Seen").replace("2.000", "2E+00"),
                OLD.replaceAll("(?m)^", ","),
                "\ufeff" + OLD.replace("\n", "\r\n\r\n"),
                "\ufeff" + JSON.replace("\n", "\r\n"),
                "Flows of Sunday\n\n" + NEW.toUpperCase(Locale.ROOT).replace("\n", ",,\n"),
                OLD.replace(',', ';').replace("2026-01-25", "25.01.2026"),
                OLD.replace(',', '\t').replace("2026-01-25", "1/25/2026"),
                OLD.replaceAll("2026-01-25 10:00:01.*\n", "") + NEW.replaceAll("2026-01-25 10:00:00.*\n", ""));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("forms")
    void everyFormGivesTheSameFlows(String text) throws IOException {
        for (byte[] bytes :
                List.of(text.getBytes(UTF_8), text.replace("\ufeff", "").getBytes(UTF_16))) {
            assertThat(read(bytes).select(Flows.TABLE, COLUMNS)).isEqualTo(ROWS);
            assertThat(source.records()).isEqualTo(2);
            assertThat(source.notes()).isEmpty();
            assertThat(source.damage()).isNull();
            assertThat(source.endOffset()).isEqualTo(bytes.length);
        }
    }

    @Test
    void theZoneMovesLocalTimesOnly() throws IOException {
        read(OLD);
        assertThat(source.hints()).singleElement().asString().contains("--zone");

        localTimes = new LocalTimes(null, ZoneId.of("Europe/Oslo"));
        assertThat(read(OLD.replace(" 10:", " 11:")).select(Flows.TABLE, COLUMNS))
                .isEqualTo(ROWS);
        assertThat(read(FAST).select(Flows.TABLE, COLUMNS)).isEqualTo(ROWS);
        assertThat(source.hints()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, 192.0.2, src_address",
        "4000, 65536, src_port",
        "500, 5.0 M, bytes",
        "TCP, XYZ, protocol",
        "'2026-01-25 10:00:00,', '01/02/2026 10:00,', first",
        "',443,', ',', fewer cells"
    })
    void aBadRecordIsSkippedAndItsFieldNamed(String good, String bad, String cause) throws IOException {
        assertThat(read(OLD.replace(good, bad)).select(Flows.TABLE, COLUMNS)).containsExactly(ROWS.get(1));
        assertThat(source.skipped()).isEqualTo(1);
        assertThat(source.notes().keySet()).singleElement().asString().contains(cause);
    }

    @Test
    void anUnreadableDurationIsNotTakenForZero() throws IOException {
        assertThat(read(NEW.replace("2.000", "NaN")).select(Flows.TABLE, COLUMNS))
                .containsExactly(ROWS.get(1));
        assertThat(source.notes()).containsOnlyKeys("records with an unreadable duration field");
    }

    @Test
    void aFlowWithoutAStartIsDatedByItsArrival() throws IOException {
        CollectedRows rows = read("""
                firstSeen,srcAddr,dstAddr,packets,bytes,received
                0000-00-00 00:00:00.000,192.0.2.1,192.0.2.2,1,40,2026-01-25 10:00:00.000
                """);

        assertThat(rows.select(Flows.TABLE, "ts")).containsExactly("1769335200000000");
        assertThat(source.notes()).hasSize(1);
    }

    @Test
    void aStatedRateScalesOnlyWhatNfdumpHasNot() throws IOException {
        rates = SamplingOverrides.parse(List.of("10"));

        assertThat(read(JSON.replace("\"proto\":6", "\"sampled\":1,\"proto\":6"))
                        .select(Flows.TABLE, "bytes", "exported_bytes"))
                .containsExactly("500 500", "640 64");
    }

    @Test
    void anAsaTeardownDoesNotCountItsUpdateAgain() throws IOException {
        String event = "{\"first\":\"2026-01-25T10:00:00\",\"proto\":6,\"in_bytes\":81,\"connect_id\":\"7\","
                + "\"event\":\"%s\",\"xevent_id\":\"%d\"}\n";

        assertThat(read(event.formatted("UPDATE", 0) + event.formatted("DELETE", 2030))
                        .sum(Flows.TABLE, "bytes"))
                .isEqualTo(81);
        assertThat(read(event.formatted("UPDATE", 0) + event.formatted("DELETE", 0))
                        .sum(Flows.TABLE, "bytes"))
                .isEqualTo(162);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[\nNo matching flows\n]\n", "ts,sa,da\nNo matching flows\n"})
    void anExportOfNothingIsSound(String text) throws IOException {
        assertThat(new ExportIngest(folder, 1, false).ingest(text.getBytes(UTF_8)))
                .extracting(InputReport::status, InputReport::records, InputReport::problems)
                .containsExactly(Status.NEW, 0L, List.of());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"ip,owner\n192.0.2.1,Zoë\n", "{\"first\":\"Ann\",\"last\":\"Lee\"}", "ts,te,td,pr,val,fl\n"})
    void otherTablesAreNotTakenForFlows(String text) throws IOException {
        assertThat(NfdumpExport.of(text.getBytes(UTF_8))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aCutExportIsContinuedByTheWholeOne(int form) throws IOException {
        String whole = List.of(OLD, NEW, JSON, JSON_WITHOUT_BRACKETS).get(form);
        ExportIngest vault = new ExportIngest(folder, 1, true);

        InputReport cut = vault.ingest(whole.substring(0, whole.indexOf("db8")).getBytes(UTF_8));
        assertThat(cut.records()).isEqualTo(1);
        assertThat(cut.problems()).singleElement().asString().contains("cut short");

        assertThat(vault.ingest(whole.getBytes(UTF_8)).status()).isEqualTo(Status.GROWN);
        assertThat(vault.pipe(whole.getBytes(UTF_8)).status()).isEqualTo(Status.ALREADY_INGESTED);
        assertThat(vault.select(Flows.BYTES)).containsExactly("500", "64");
    }

    @Test
    void everyRecordOfAMutatedExportIsStoredOrCounted() throws IOException {
        Random random = new Random(4);
        byte[] palette = "\",;\n{}[]:.-09x ÿ".getBytes(ISO_8859_1);
        List<String> forms = forms().toList();
        long stored = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] bytes = forms.get(random.nextInt(forms.size())).getBytes(UTF_8);
            for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
                bytes[random.nextInt(bytes.length)] = palette[random.nextInt(palette.length)];
            }
            int rows = read(bytes).of(Flows.TABLE).size();
            assertThat(rows + source.skipped()).isEqualTo(source.records());
            assertThat(source.endOffset()).isBetween(0L, (long) bytes.length);
            stored += rows;
        }
        assertThat(stored).isGreaterThan(1500);
    }

    private CollectedRows read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    private CollectedRows read(byte[] bytes) throws IOException {
        source = new Source(1, 0);
        Input input = new InputFinder((name, problem) -> {}, KeyRing.empty(), 1)
                .find(List.of("-"), new ByteArrayInputStream(bytes))
                .get(0);
        InputFormat format = new NfdumpFormat();
        DecodingOptions options = new DecodingOptions(false, false, new FlowOptions(false, rates), localTimes);
        CollectedRows rows = new CollectedRows();
        Optional<Recognised> recognised = format.recognise(input, options);
        if (recognised.isPresent()) {
            format.newDecoder(DecoderContext.ofTask(options, rows::newSink, List.of()))
                    .read(recognised.get(), source, input.open(count -> {}));
        }
        return rows;
    }
}
