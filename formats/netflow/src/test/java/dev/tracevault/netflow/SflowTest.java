package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.flowSample;
import static dev.tracevault.testing.Exports.sflow;
import static dev.tracevault.testing.Exports.tagged;
import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SflowTest {
    private static final byte[] FIELDS = tagged(
            3, i32(1500), i32(6), address("10.0.0.1"), address("10.0.0.2"), i32(40_000), i32(443), i32(24), i32(0));

    @Test
    void aSampleIsOnePacketAtTheTimeOfArrival() {
        Decoding decoding =
                new Decoding().take(sflow("2001:db8::9", flowSample(512, FIELDS, tagged(2, i32(1518), new byte[20]))));

        assertThat(decoding.select(
                        "exporter",
                        "src_ip",
                        "dst_port",
                        "tcp_flags",
                        "packets",
                        "bytes",
                        "exported_bytes",
                        "in_interface",
                        "out_interface"))
                .containsExactly("2001:db8::9 10.0.0.1 443 24 512 768000 1518 3 4");
        assertThat(decoding.times()).containsExactly("5 5");
    }

    @Test
    void expandedSamplesAndRoutingRecordsAreRead() {
        byte[] router = tagged(1002, i32(1), address("192.0.2.254"), i32(24), i32(24));
        byte[] gateway = tagged(
                1003,
                i32(1),
                address("192.0.2.7"),
                i32(1),
                i32(64_496),
                i32(2),
                i32(1),
                i32(2),
                i32(2),
                i32(3),
                i32(64_497),
                i32(0),
                i32(0));
        byte[] sample = tagged(
                3,
                new byte[12],
                i32(10),
                new byte[8],
                i32(0),
                i32(1 << 30),
                i32(2),
                i32(5),
                i32(4),
                tagged((9 << 12) | 3, i32(7)),
                router,
                gateway,
                FIELDS);

        assertThat(new Decoding()
                        .take(sflow("0.0.0.0", sample))
                        .select("exporter", "in_interface", "out_interface", "next_hop", "src_as", "dst_as", "bytes"))
                .containsExactly("192.0.2.1 1073741824 null 192.0.2.254 64496 64497 15000");
    }

    @ParameterizedTest
    @CsvSource({
        "00000003, 00000003, 00000004, 3 4 ingress",
        "00000004, 00000003, 00000004, 3 4 egress",
        "00000003, 00000003, 00000003, 3 3 null",
        "00000009, 00000003, 00000004, 3 4 null",
        "01000003, 00000003, 00000004, 3 4 null",
        "00000000, 00000000, 00000004, null 4 null",
        "00000003, 00000003, 00000000, 3 null ingress",
        "00000003, 00000003, 80000003, 3 null ingress",
        "00000004, 3fffffff, 00000004, null 4 egress"
    })
    void theDataSourceTellsTheDirectionAndOnlyIndexesAreInterfaces(
            String source, String in, String out, String expected) {
        byte[] sample = tagged(1, i32(1), source, i32(1), new byte[8], in, out, i32(1), FIELDS);

        assertThat(new Decoding().take(sflow("192.0.2.9", sample)).select("in_interface", "out_interface", "direction"))
                .containsExactly(expected);
    }

    @Test
    void dropsAreTheIncreaseOfEachDataSourcesCounter() {
        Decoding decoding = new Decoding()
                .take(sflow(
                        "192.0.2.9",
                        dropping(3, 10, 100),
                        dropping(4, 50, 0),
                        dropping(3, 12, 107),
                        dropping(3, 11, 103), // Late.
                        dropping(4, 51, 20),
                        dropping(3, 13, 107),
                        dropping(3, 1, 2))); // Restarted.

        assertThat(decoding.select("packets")).hasSize(7);
        assertThat(decoding.source.notes())
                .isEqualTo(Map.of(
                        "sFlow samples that their agent dropped", 29L,
                        "sFlow samples that their agent had dropped before its first one here", 100L));
        assertThat(decoding.source.skipped()).isZero();
    }

    private static byte[] dropping(int source, int number, int drops) {
        return tagged(1, i32(number), i32(source), i32(1), i32(0), i32(drops), i32(3), i32(4), i32(1), FIELDS);
    }

    @Test
    void otherSamplesAreCountedButAreNoLoss() {
        Decoding decoding = new Decoding()
                .take(sflow(
                        "192.0.2.9",
                        tagged(2, new byte[12]),
                        tagged((9 << 12) | 1, new byte[32]),
                        flowSample(1, FIELDS)));

        assertThat(decoding.select("packets")).containsExactly("1");
        assertThat(decoding.source.notes()).hasSize(2);
        assertThat(decoding.source.skipped()).isZero();
    }

    @Test
    void aCutDatagramKeepsItsWholeSamples() {
        Decoding decoding = new Decoding().takeCut(sflow("192.0.2.9", flowSample(1, FIELDS), flowSample(2, FIELDS)), 1);

        assertThat(decoding.select("packets")).containsExactly("1");
        assertThat(decoding.source.notes()).isEqualTo(Map.of("exports that are cut short", 1L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.9=7", "192.0.2.1=7"})
    void anOverrideMayNameTheAgentOrTheSender(String rule) {
        assertThat(new Decoding(rule)
                        .take(sflow("192.0.2.9", flowSample(1, FIELDS)))
                        .select("packets"))
                .containsExactly("7");
    }
}
