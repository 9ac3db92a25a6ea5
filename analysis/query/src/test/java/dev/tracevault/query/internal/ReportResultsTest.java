package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.query.internal.report.Reports;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportResultsTest {
    private static final String OFFICE = """
            2026-01-01T10:00:00Z 10  10.0.0.1    1000 10.0.1.9    443  6  10 1000
            2026-01-01T10:00:05Z 0   10.0.1.9    443  10.0.0.1    1000 6  5  4000
            2026-01-01T10:00:30Z 120 10.0.0.2    2000 10.0.1.9    443  6  40 1200
            2026-01-01T10:01:00Z -   2001:db8::1 5353 2001:db8::2 53   17 1  80
            2026-01-01T10:04:00Z 0   10.0.0.1    -    10.0.0.1    -    1  2  20
            """;

    @TempDir
    Path folder;

    private TestVault data;

    @BeforeEach
    void createVault() {
        data = new TestVault(folder);
    }

    @Test
    void anEmptyVaultHasOnlyASummaryOfZeros() {
        assertThat(data.report("summary")).containsExactly("all 0 0 0 0 0");
        assertThat(data.report("traffic")).isEmpty();
        assertThat(data.report("flows")).isEmpty();
        assertThat(data.report("top")).isEmpty();
    }

    @Test
    void summaryCountsHostsAndPortsOfBothEnds() {
        data.addFlows(OFFICE);
        assertThat(data.report("summary"))
                .containsExactly(
                        "all 6300 58 5 5 5",
                        "IPv4 6220 57 4 3 3",
                        "IPv6 80 1 1 2 2",
                        "TCP 6200 55 3 3 3",
                        "UDP 80 1 1 2 2",
                        "ICMP 20 2 1 1 0");
    }

    @Test
    void trafficSpreadsALongFlowAndShowsEmptyWindows() {
        data.addFlows(OFFICE);
        assertThat(data.report("traffic"))
                .containsExactly(
                        "2026-01-01T10:00:00Z 5300 25 3 706.667 0.417 706.667 168.0 706.667",
                        "2026-01-01T10:01:00Z 680 21 2 90.667 0.35 706.667 168.0 706.667",
                        "2026-01-01T10:02:00Z 300 10 1 40.0 0.167 706.667 168.0 706.667",
                        "2026-01-01T10:03:00Z 0 0 0 0.0 0.0 706.667 168.0 706.667",
                        "2026-01-01T10:04:00Z 20 2 1 2.667 0.033 706.667 168.0 706.667");
    }

    @Test
    void aJumpOfTheClockIsOneEmptyWindow() {
        data.addFlows("""
                1970-01-01T00:00:00Z 0  10.0.0.1 1 10.0.0.2 2 6 1 10
                2026-01-01T00:00:00Z -5 10.0.0.1 1 10.0.0.2 2 6 1 20
                """);
        assertThat(data.report("traffic", "window", "1s"))
                .containsExactly(
                        "1970-01-01T00:00:00Z 10 1 1 80.0 1.0 160.0 0.0 0.0",
                        "1970-01-01T00:00:01Z 0 0 0 0.0 0.0 160.0 0.0 0.0",
                        "2026-01-01T00:00:00Z 20 1 1 160.0 1.0 160.0 0.0 0.0");
    }

    @Test
    void sixtyEmptyWindowsAreShownButNotSixtyOne() {
        data.addFlows("""
                2026-01-01T00:00:00Z 0 10.0.0.1 1 10.0.0.2 2 6 1 10
                2026-01-01T01:01:00Z 0 10.0.0.1 1 10.0.0.2 2 6 1 10
                2026-01-01T02:03:00Z 0 10.0.0.1 1 10.0.0.2 2 6 1 10
                """);
        assertThat(data.report("traffic")).hasSize(3 + 60 + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1s", "7s", "1h", "3650d"})
    void spreadingKeepsTotalsExact(String window) {
        Random random = new Random(2);
        data.commit(sink -> {
            RowWriter row = sink.writer(Flows.TABLE);
            for (int flow = 0; flow < 300; flow++) {
                long start = TestVault.micros("2026-01-01T00:00:00Z") + random.nextLong(7_200_000_000L);
                row.begin(start, 1);
                row.setLong(Flows.END_TS, start + random.nextLong(100_000_000));
                row.setLong(Flows.BYTES, random.nextLong(1L << random.nextInt(1, 62)));
                row.setLong(Flows.PACKETS, random.nextLong(5));
                row.end();
            }
        });
        String totals = "SELECT sum(bytes), sum(packets), min(bytes) >= 0 FROM ";
        for (String name : List.of("traffic", "flows")) {
            assertThat(data.query(totals + "(" + Reports.named(name).sql(Map.of("window", window)) + ")"))
                    .isEqualTo(data.query(totals + "flows"));
        }
    }

    @Test
    void flowsListsTheFiveTuplesOfEachWindow() {
        data.addFlows(OFFICE + "2026-01-01T10:01:30Z 0 10.0.0.1 1000 10.0.1.9 443 6 1 1");
        assertThat(data.report("flows", "window", "2m"))
                .containsExactly(
                        "2026-01-01T10:00:00Z 10.0.1.9 443 10.0.0.1 1000 TCP 4000 5",
                        "2026-01-01T10:00:00Z 10.0.0.1 1000 10.0.1.9 443 TCP 1001 11",
                        "2026-01-01T10:00:00Z 10.0.0.2 2000 10.0.1.9 443 TCP 900 30",
                        "2026-01-01T10:00:00Z 2001:db8::1 5353 2001:db8::2 53 UDP 80 1",
                        "2026-01-01T10:02:00Z 10.0.0.2 2000 10.0.1.9 443 TCP 300 10",
                        "2026-01-01T10:04:00Z 10.0.0.1 null 10.0.0.1 null ICMP 20 2");
    }

    @ParameterizedTest
    @CsvSource({
        "src,      bytes,   10.0.1.9 4000 5 1,                        10.0.0.2 1200 40 1",
        "src,      packets, 10.0.0.2 1200 40 1,                       10.0.0.1 1020 12 2",
        "src,      flows,   10.0.0.1 1020 12 2,                       10.0.0.2 1200 40 1",
        "dst,      bytes,   10.0.0.1 4020 7 2,                        10.0.1.9 2200 50 2",
        "host,     bytes,   10.0.1.9 6200 55 3,                       10.0.0.1 5020 17 3",
        "pair,     bytes,   10.0.1.9 10.0.0.1 4000 5 1,               10.0.0.2 10.0.1.9 1200 40 1",
        "flow,     packets, 10.0.0.2 2000 10.0.1.9 443 TCP 1200 40 1, 10.0.0.1 1000 10.0.1.9 443 TCP 1000 10 1",
        "subnet,   bytes,   10.0.1.0/24 4000 5 1,                     10.0.0.0/24 2220 52 3",
        "port,     bytes,   1000 4000 5 1,                            443 2200 50 2",
        "protocol, packets, TCP 6200 55 3,                            ICMP 20 2 1"
    })
    void topRanks(String by, String order, String first, String second) {
        data.addFlows(OFFICE);
        assertThat(data.query(Reports.named("top").sql(Map.of("by", by, "order", order, "limit", "2"))))
                .containsExactly(first, second);
    }
}
