package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Http;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.query.internal.report.Reports;
import dev.tracevault.vault.view.QueryScope;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Time ranges and filters, as reports and SQL see them. */
class ScopeTest {
    private static final String FLOWS =
            "ts|end_ts|src_ip|src_port|dst_ip|dst_port|protocol|packets|bytes|exported_bytes";

    @TempDir
    Path folder;

    private TestVault data;

    @BeforeEach
    void createVault() {
        data = new TestVault(folder);
    }

    @Test
    void aRangeTakesItsShareOfALongFlowButSqlStillChoosesFlowsByTheirStart() {
        data.add(
                Flows.TABLE,
                FLOWS
                        + "\n0|1800|10.0.0.1|1|10.0.0.2|2|6|18|1800|1800\n699|1699|10.0.0.3|1|10.0.0.2|2|6|1000|5000|5000");
        Scope scope = TestVault.scope("from=600 to=700");

        assertThat(data.report("top", scope)).containsExactly("10.0.0.1 100 1 1", "10.0.0.3 5 1 1");
        assertThat(data.query("SELECT src_ip, bytes FROM flows", scope.range())).containsExactly("10.0.0.3 5000");
        assertThat(data.query(
                        "SELECT epoch(ts)::INT, epoch(end_ts)::INT, epoch(whole_ts)::INT FROM traffic ORDER BY 1",
                        scope.range()))
                .containsExactly("600 700 0", "699 700 699");
    }

    @Test
    void adjacentRangesAndWindowsAddUpExactly() {
        Random random = new Random(15);
        data.add(
                Flows.TABLE,
                FLOWS + "|reverse_bytes\n"
                        + Stream.generate(() -> 86_000 + random.nextInt(800_000) / 1e3)
                                .limit(300)
                                .map(start -> start + "|" + (start + random.nextInt(3) * random.nextInt(200))
                                        + "|10.0.0.1|1|10.0.0.2|2|6|" + random.nextInt(9) + "|"
                                        + random.nextInt(100_000) + "|1|" + random.nextInt(100))
                                .collect(Collectors.joining("\n")));
        String sums = "SELECT sum(bytes) FROM traffic";
        long total = Long.parseLong(
                data.query("SELECT sum(bytes + reverse_bytes) FROM flows").get(0));

        try (Engine engine = EmbeddedEngine.open(data.vault, 2)) {
            for (int round = 0; round < 10; round++) {
                List<Instant> edges = new ArrayList<>(random.longs(4, 86_100_000_000L, 86_700_000_000L)
                        .sorted()
                        .mapToObj(Micros::toInstant)
                        .toList());
                edges.add(0, null);
                edges.add(null);
                long window = random.nextInt(2) * random.nextLong(1_000_000, 90_000_000);
                assertThat(IntStream.range(0, 5)
                                .mapToObj(index -> Scope.of(new TimeRange(edges.get(index), edges.get(index + 1))))
                                .map(scope -> ScopeComment.prepend(QueryScope.sharing(scope, window), sums))
                                .mapToLong(sql -> Long.parseLong(TestVault.rows(engine, sql, TimeRange.ALL)
                                        .get(0)))
                                .sum())
                        .isEqualTo(total);
            }
        }
        assertThat(data.query(
                        "SELECT day::STRING, sum(bytes) > 0 FROM traffic GROUP BY 1",
                        TestVault.scope("from=86400").range()))
                .containsExactly("1970-01-02 true");
    }

    @Test
    void ratesCoverEmptyWindowsAndOnlyThePartOfAWindowThatIsInTheRange() {
        data.add(Flows.TABLE, FLOWS + """

                0|10|10.0.0.1|1|10.0.0.2|2|6|1|1000|1
                10|20|10.0.0.1|1|10.0.0.2|2|17|1|100|1
                190|200|10.0.0.1|1|10.0.0.2|2|1|1|10|1
                """);

        assertThat(data.report("traffic", "window", "10"))
                .hasSize(20)
                .first()
                .isEqualTo("1970-01-01T00:00:00Z 1000 1 1 800.0 0.1 800.0 44.4 80.0");
        assertThat(data.report("traffic", TestVault.scope("from=6 to=10"), "window", "10"))
                .containsExactly("1970-01-01T00:00:00Z 400 0 1 800.0 0.0 800.0 800.0 800.0");
        assertThat(data.report("traffic", "window", "100", "by", "protocol", "series", "1"))
                .containsExactly(
                        "1970-01-01T00:00:00Z TCP 1000 1 1 80.0 0.01 80.0 40.0 80.0",
                        "1970-01-01T00:00:00Z other 100 1 1 8.0 0.01 8.0 4.4 8.0",
                        "1970-01-01T00:01:40Z other 10 1 1 0.8 0.01 8.0 4.4 8.0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            host=10.0.0.1                       | 3
            host=10.0.0.0/8 host=!10.0.0.1      | 4
            src=10.0.0.1 src=2001:DB8:0::/32    | 9
            dst=10.0.0.1,10.0.0.2               | 2
            port=53 port=400-500                | 11
            host=::ffff:10.0.0.0/120            | 7
            port=!443                           | 12
            protocol=TCP port=!53               | 3
            protocol=!6,17                      | 4
            """)
    void filtersAreRepeatedCombinedAndNegated(String words, String bytes) {
        data.add(Flows.TABLE, FLOWS + """

                0|0|10.0.0.1|5000|192.0.2.1|443|6|1|1|1
                0|0|192.0.2.1|443|10.0.0.1|5000|6|1|2|1
                0|0|10.0.0.9|-|192.0.2.1|-|1|1|4|1
                0|0|2001:db8::1|5000|2001:db8::2|53|17|1|8|1
                """);

        assertThat(data.report("summary", TestVault.scope(words)).get(0)).startsWith("all " + bytes + " ");
    }

    @Test
    void aNameIsADomainWithThoseUnderIt() {
        data.add(Dns.TABLE, "ts|name\n1|example.com\n2|www.example.com\n3|badexample.com\n4|example.com.evil.net");
        data.add(Http.TABLE, "ts|method|host|uri|client_ip\n1|GET|example.com:8080|/|10.0.0.1");

        assertThat(data.report("dns", TestVault.scope("name=Example.COM.")))
                .map(row -> row.split(" ", 2)[0])
                .containsExactly("example.com", "www.example.com");
        assertThat(data.report("web-users", TestVault.scope("name=*.example.com protocol=tcp")))
                .hasSize(1);
    }

    @Test
    void aFilterThatAReportCannotApplyIsRefused() {
        assertThatThrownBy(() -> data.report("top", TestVault.scope("user=root")))
                .hasMessageContaining("report top cannot filter by --user; it takes --host");
        assertThatThrownBy(() -> data.report("logins", TestVault.scope("port=!22")))
                .hasMessageContaining("--port");
        assertThatThrownBy(() -> data.report("tcp", TestVault.scope("exporter=192.0.2.1")))
                .hasMessageContaining("--exporter");
        assertThatThrownBy(() -> TestVault.scope("port=65536"))
                .hasMessageContaining("port takes a port from 0 to 65535");
        assertThatThrownBy(() -> data.query("/* scope: {\"hots\": \"10.0.0.1\"} */\nSELECT 1"))
                .hasMessageContaining("no field hots");
    }

    @Test
    void aUsersNameStaysText() {
        assertThat(data.query("SELECT length('/* scope: {} */ /* scope: {1} */')"))
                .containsExactly("32");

        String name = "x\"}\n; */ SELECT 1 /* --,'";
        data.commit(sink -> {
            RowWriter row = sink.writer(Auth.TABLE);
            row.begin(0, 1);
            row.setText(Auth.USER_NAME, name);
            row.setText(Auth.OUTCOME, "accepted");
            row.end();
        });

        assertThat(data.report(
                        "logins",
                        Scope.parse("", TimeRange.ALL, field -> field == Field.USER ? List.of(name) : List.of())))
                .hasSize(1);
    }

    @Test
    void earlierFailuresLookBackAndSourcesAreNeverCut() {
        data.add(
                Auth.TABLE,
                "ts|outcome|src_ip|user_name|attempts\n1|failed|192.0.2.1|admin|150\n99|failed|192.0.2.1|root|7\n100|accepted|192.0.2.1|root|1");
        data.add(Sources.TABLE, "ts|name\n1|auth.log");

        assertThat(data.report("logins", TestVault.scope("from=90 user=root")))
                .singleElement()
                .asString()
                .contains(" 1 157 ");
        assertThat(data.query(
                        "SELECT count(*) FROM auth JOIN sources USING (source_id)",
                        TestVault.scope("from=90").range()))
                .containsExactly("2");
        assertThat(data.report("login-peaks", "failures", "all")).hasSize(2);
    }

    @Test
    void aReportSaysWhenItsLimitLeftRowsOut() {
        data.add(Flows.TABLE, FLOWS + "\n0|0|10.0.0.1|1|10.0.0.2|2|6|1|1|1\n0|0|10.0.0.3|1|10.0.0.2|2|6|1|1|1");

        try (Engine engine = EmbeddedEngine.open(data.vault, 1)) {
            for (int limit = 1; limit <= 2; limit++) {
                try (QueryResult rows = Reports.named("top")
                        .query(Map.of("limit", Integer.toString(limit)), Scope.ALL)
                        .run(engine)) {
                    assertThat(Stream.generate(rows::next).takeWhile(found -> found))
                            .hasSize(limit);
                    assertThat(rows.isTruncated()).isEqualTo(limit == 1);
                }
            }
        }
    }

    @Test
    void aDownloadCountsForItsSiteInRangesThatLackItsRequest() {
        data.add(
                Connections.TABLE,
                "ts|end_ts|connection_id|client_ip|client_bytes|server_bytes|service|server_name\n0|100|1|10.0.0.1|100|900|http|a.example");
        data.add(Http.TABLE, """
                ts|connection_id|client_ip|method|host|uri
                1|1|10.0.0.1|GET|a.example|/
                2|1|10.0.0.1|GET|b.example|/
                """);

        assertThat(data.report("websites", TestVault.scope("from=50"))).containsExactly("a.example 1 0 500");
        assertThat(data.report("websites", TestVault.scope("name=b.example"))).containsExactly("b.example 1 1 500");
    }

    @Test
    void asNumbersCountForBothEnds() {
        data.add(
                Flows.TABLE,
                FLOWS
                        + "|src_as|dst_as\n0|0|10.0.0.1|1|192.0.2.1|2|6|1|10|1|0|64500\n0|0|192.0.2.1|2|10.0.0.1|1|6|1|90|1|64500|0");

        assertThat(data.report("top", "by", "as")).containsExactly("64500 100 2 2 90 10");
        assertThat(data.report("top", "by", "dst-subnet")).containsExactly("10.0.0.0/24 90 1 1", "192.0.2.0/24 10 1 1");
    }
}
