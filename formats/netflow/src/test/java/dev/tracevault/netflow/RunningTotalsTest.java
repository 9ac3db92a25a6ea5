package dev.tracevault.netflow;

import static dev.tracevault.testing.Exports.SECONDS;
import static dev.tracevault.testing.Exports.i64;
import static dev.tracevault.testing.Exports.ipfix;
import static dev.tracevault.testing.Exports.later;
import static dev.tracevault.testing.Exports.set;
import static dev.tracevault.testing.Exports.template;
import static dev.tracevault.testing.Exports.v9;
import static dev.tracevault.testing.Frames.address;
import static dev.tracevault.testing.Frames.i32;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RunningTotalsTest {
    private static final byte[] TEMPLATE = set(2, template(256, "8:4 61:1 86:4 85:4 29305/85:4 152:8 153:8"));

    @Test
    void eachReportAddsItsIncreaseOverTheTimeSinceTheOneBefore() {
        Decoding decoding = new Decoding("10").take(report(0, 60, 100), report(0, 120, 250), report(0, 180, 250));

        assertThat(decoding.select("packets", "bytes", "reverse_bytes", "exported_bytes"))
                .containsExactlyInAnyOrder("1000 10000 2000 1000", "1500 15000 3000 2500", "0 0 0 2500");
        assertThat(decoding.times())
                .containsExactlyInAnyOrder("0 60000000", "60000000 120000000", "120000000 180000000");
    }

    @Test
    void anotherStartOrCountersThatFellAreANewFlow() {
        assertThat(new Decoding()
                        .take(report(0, 60, 100), report(70, 120, 300), report(70, 180, 40), report(70, 240, 50))
                        .select("packets"))
                .containsExactlyInAnyOrder("100", "300", "40", "10");
    }

    @Test
    void aReportThatComesAfterALaterOneAddsNothing() {
        assertThat(new Decoding()
                        .take(
                                report(0, 60, 100),
                                report(0, 180, 300),
                                report(200, 260, 7),
                                report(0, 120, 200),
                                report(0, 240, 310))
                        .select("packets"))
                .containsExactlyInAnyOrder("100", "200", "7", "0", "10");
    }

    @Test
    void directionsAndExportersAreApart() {
        assertThat(new Decoding()
                        .take(report(0, 60, 100), ipfix(0, record(1, 100, 1000, 0, 60_000)))
                        .from("192.0.2.2", 1, report(0, 60, 100))
                        .select("packets"))
                .containsExactlyInAnyOrder("100", "100", "100");
    }

    @Test
    void aStartMayJitterAndBytesMayWrap() {
        assertThat(new Decoding()
                        .take(ipfix(0, TEMPLATE, record(0, 5, -1000, 0, 60_000), record(0, 7, 500, -1, 120_000)))
                        .select("packets", "bytes"))
                .containsExactlyInAnyOrder("5 4294966296", "2 1500");
    }

    @Test
    void aStartInUptimeHoldsThoughTheHeadersClockHasOnlySeconds() {
        byte[] template = set(0, template(256, "85:4 22:4 21:4"));

        assertThat(new Decoding()
                        .take(
                                v9(0, 5999, template, set(256, i32(10), i32(4000), i32(5000))),
                                later(60, v9(0, 65_001, set(256, i32(25), i32(4000), i32(65_000)))))
                        .select("bytes"))
                .containsExactlyInAnyOrder("10", "15");
    }

    @Test
    void withoutAStartTheEndReasonTellsFlowsApart() {
        assertThat(new Decoding()
                        .take(ipfix(0, set(2, template(256, "85:1 136:1")), set(256, "0a02 1903 1e03")))
                        .select("bytes"))
                .containsExactlyInAnyOrder("10", "15", "30");
    }

    @Test
    void aDeltaBesideATotalIsAddedWhole() {
        assertThat(new Decoding()
                        .take(ipfix(0, set(2, template(256, "2:1 85:1")), set(256, "020a 0219")))
                        .select("packets", "bytes"))
                .containsExactlyInAnyOrder("2 10", "2 15");
    }

    @Test
    void tooManyFlowsCostTheQuietestTheirTotalsAndNobodyATemplate() {
        Decoding decoding = new Decoding().from("192.0.2.2", 1, ipfix(0, set(2, template(256, "1:4"))));
        decoding.take(ipfix(0, set(2, template(256, "8:4 85:1"))));
        IntStream.range(0, 10_000).forEach(flow -> decoding.take(ipfix(0, set(256, i32(flow), "01"))));
        decoding.take(ipfix(0, set(256, i32(9999), "05"))).from("192.0.2.2", 1, ipfix(0, set(256, i32(77))));

        assertThat(decoding.select("bytes")).hasSize(10_002).contains("4", "77");
        assertThat(decoding.source.notes())
                .containsOnlyKeys("running totals forgotten to save memory, whose next report may count again");
    }

    private static byte[] report(int startSeconds, int endSeconds, int packets) {
        return ipfix(0, TEMPLATE, record(0, packets, 10 * packets, startSeconds * 1000L, endSeconds * 1000L));
    }

    private static byte[] record(int direction, int packets, int bytes, long startMillis, long endMillis) {
        return set(
                256,
                address("10.0.0.1"),
                "0" + direction,
                i32(packets),
                i32(bytes),
                i32(2 * packets),
                i64(SECONDS * 1000L + startMillis),
                i64(SECONDS * 1000L + endMillis));
    }
}
