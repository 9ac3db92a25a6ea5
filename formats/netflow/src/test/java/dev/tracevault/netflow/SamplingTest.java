package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.SECONDS;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.optionsTemplate;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v5;
import static dev.tracevault.testing.Exports.v5Record;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Exports.v9OptionsTemplate;
import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SamplingTest {
    private static final byte[] SAMPLED = set(2, template(256, "48:1 2:1"));
    private static final byte[] SAMPLERS = set(3, optionsTemplate(257, "48:1 50:2"));

    @Test
    void eachSamplerHasItsRate() {
        Decoding decoding = new Decoding()
                .take(ipfix(0, SAMPLED, SAMPLERS, set(257, "01 000a 02 0064"), set(256, "0103 0203 0303")));

        assertThat(decoding.select("packets", "exported_packets", "sampling_rate"))
                .containsExactlyInAnyOrder("30 3 10", "300 3 100", "3 3 null");
        assertThat(decoding.source.notes())
                .containsEntry("sampled flow records whose rate is unknown, left unscaled", 1L);
        assertThat(decoding.source.hints()).singleElement().asString().contains("--sampling-rate");
    }

    @ParameterizedTest
    @CsvSource({
        "34:4, 00000064, 300 100",
        "305:1 306:1, 01 63, 300 100",
        "305:1 306:1, 03 07, 10 3",
        "305:1 309:1 310:2, 01 02 00c8, 300 100",
        "307:1 308:1, 0a 5a, 30 10",
        "311:8, 3f50624dd2f1a9fc, 3000 1000",
        "311:4, 3c23d70a, 300 100",
        "34:4, 00000000, 3 null"
    })
    void everyFormOfRateIsReadInOptionsAndInFlows(String fields, String values, String expected) {
        byte[] inOptions = ipfix(
                0,
                set(3, optionsTemplate(257, "144:1 " + fields)),
                set(257, "01", values),
                set(2, template(256, "2:1")),
                set(256, "03"));
        byte[] inFlow = ipfix(1, set(2, template(256, "2:1 " + fields)), set(256, "03", values));

        assertThat(new Decoding().take(inOptions, inFlow).select("packets", "sampling_rate"))
                .containsExactly(expected, expected);
    }

    @Test
    void v9ScopesNarrowARateToAnInterface() {
        Decoding decoding = new Decoding()
                .take(v9(
                        0,
                        0,
                        set(1, v9OptionsTemplate(257, "2:2", "34:2"), v9OptionsTemplate(258, "1:4", "34:2"), "0000"),
                        set(257, "0007 0064"),
                        set(258, "c0000201 000a"),
                        set(0, template(256, "10:2")),
                        set(256, "0007 0008")));

        assertThat(decoding.select("in_interface", "sampling_rate")).containsExactly("7 100", "8 10");
    }

    @Test
    void aRateCrossesDomainsOnlyByItsScope() {
        byte[] flows = join(set(2, template(256, "2:1")), set(256, "01"));
        Decoding decoding = new Decoding()
                .take(
                        ipfix(
                                1,
                                set(3, optionsTemplate(257, "144:1 34:1"), optionsTemplate(258, "149:4 34:1")),
                                set(257, "01 0a"),
                                set(258, i32(3), "14")),
                        ipfix(2, flows),
                        ipfix(3, flows));

        assertThat(decoding.select("sampling_rate")).containsExactlyInAnyOrder("null", "20");
    }

    @Test
    void theOnlySamplerAppliesToFlowsThatNameNone() {
        assertThat(new Decoding()
                        .take(ipfix(0, SAMPLERS, set(257, "01 000a"), set(2, template(256, "2:1")), set(256, "01")))
                        .select("packets"))
                .containsExactly("10");
    }

    @Test
    void earlyFlowsWaitForTheFirstRateButNotForAChange() {
        Decoding decoding = new Decoding()
                .take(
                        ipfix(0, set(256, "0101")),
                        ipfix(0, SAMPLED, set(256, "0102")),
                        ipfix(0, SAMPLERS, set(257, "01 000a")),
                        ipfix(0, set(256, "0103")),
                        ipfix(0, set(257, "01 0064"), set(256, "0104")));

        assertThat(decoding.select("packets")).containsExactlyInAnyOrder("10", "20", "30", "400");
    }

    @Test
    void aRateSurvivesARestartAfterItsTemplateIsRedefined() {
        Decoding decoding = new Decoding()
                .take(
                        ipfix(0, SAMPLED, SAMPLERS, set(257, "01 000a")),
                        ipfix(0, set(3, optionsTemplate(257, "48:1 0:1 50:1")), set(257, "02 ff14")),
                        ipfix(0, set(3, optionsTemplate(257, "50:2 48:1"))))
                .restarted()
                .take(ipfix(0, set(257, "001e 03"), set(256, "0101 0201 0301")));

        assertThat(decoding.select("packets")).containsExactlyInAnyOrder("10", "20", "30");
    }

    @Test
    void onlyTheLatestRateOfASamplerIsKeptForARestart() {
        Decoding decoding = new Decoding().take(ipfix(0, SAMPLED, SAMPLERS, set(257, "01 000a")));
        List<SavedState> before = decoding.decoder.saveAll();
        decoding.take(ipfix(0, set(257, "01 0014"), set(257, "01 001e")));

        assertThat(decoding.decoder.saveAll().get(0).content())
                .hasSameSizeAs(before.get(0).content());
        assertThat(decoding.restarted().take(ipfix(0, set(256, "0101"))).select("packets"))
                .containsExactly("30");
    }

    @ParameterizedTest
    @CsvSource({
        "64000000, 100",
        "01000000, 1",
        "e8030000, 1000",
        "00040000, 1024",
        "a0860100, 100000",
        "00000064, 100",
        "00010000, 65536",
        "000f4240, 1000000"
    })
    void aLittleEndianRateInARecordIsTurnedRound(String sent, String rate) {
        assertThat(new Decoding()
                        .take(v9(0, 0, set(0, template(256, "2:1 34:4")), set(256, "01", sent)))
                        .select("packets"))
                .containsExactly(rate);
    }

    @Test
    void theWaitForARateEnds() {
        byte[] first = ipfix(0, SAMPLED, set(256, "0101"));
        byte[] later = ByteBuffer.wrap(first.clone()).putInt(4, SECONDS + 600).array();

        assertThat(new Decoding().take(first).flowsSoFar()).isZero();
        assertThat(new Decoding().take(first, later).flowsSoFar()).isEqualTo(2);
        assertThat(new Decoding(Duration.ZERO, 1 << 20, 1 << 20).take(first).flowsSoFar())
                .isEqualTo(1);
        assertThat(new Decoding(Duration.ofHours(1), 1 << 20, 2000)
                        .take(first, first, first)
                        .flowsSoFar())
                .isEqualTo(3);
    }

    @Test
    void theUsersRateForAnExporterBeatsTheirGeneralOneWhichBeatsTheExporters() {
        byte[] datagram = v5(0, 100, v5Record("10.0.0.1", 5, 0, 0));

        assertThat(new Decoding("7", "[2001:DB8::1]=1")
                        .take(datagram)
                        .from("2001:db8::1", 1, datagram)
                        .select("exporter", "bytes"))
                .containsExactlyInAnyOrder("192.0.2.1 35", "2001:db8::1 5");
        assertThat(new Decoding("192.0.2.2=7").take(datagram).select("bytes")).containsExactly("500");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0",
                "-1",
                "1:100",
                "=5",
                "router=5",
                "192.0.2.1",
                "192.0.2.1:9=5",
                "5 6",
                "::1=5 ::1=6",
                "99999999999999999999"
            })
    void senselessOverridesAreRefused(String rules) {
        assertThatThrownBy(() -> SamplingOverrides.parse(List.of(rules.split(" ", -1))))
                .isExactlyInstanceOf(IllegalArgumentException.class);
    }
}
