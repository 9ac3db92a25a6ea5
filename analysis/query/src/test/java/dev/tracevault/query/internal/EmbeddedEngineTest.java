package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.FlowTotals;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddedEngineTest {
    private static final String FLOWS = """
            2026-01-01T23:59:59.999999Z 2 10.0.0.1 1000 2001:db8:aaaa:bbbb::1 443 6 3 300
            2026-01-02T00:00:00Z - 10.0.0.2 - - - 1 1 84
            2026-01-02T00:00:00.000001Z 0 10.0.0.3 53 10.0.0.1 53 17 1 70
            """;

    @TempDir
    Path folder;

    private TestVault data;

    @BeforeEach
    void createVault() {
        data = new TestVault(folder);
    }

    @Test
    void everyTableIsThereEvenWhenEmpty() {
        assertThat(data.query("SHOW TABLES"))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(Tables.ALL.stream(), Stream.of(Traffic.TABLE, FlowTotals.TABLE))
                                .map(Table::name)
                                .toList());
        for (Table table : Tables.ALL) {
            assertThat(data.query("SELECT * FROM " + table.name())).isEmpty();
            assertThat(data.query("SELECT column_name, column_type FROM (DESCRIBE " + table.name() + ")"))
                    .hasSize(table.withoutInternalColumns().columns().size() + 1)
                    .startsWith("ts TIMESTAMP", "sensor VARCHAR")
                    .endsWith("day DATE");
        }
    }

    @Test
    void rowsComeBackAsTheyWereWritten() {
        data.addFlows(FLOWS);
        assertThat(data.query("SELECT day, ts, end_ts, dst_ip, dst_port, bytes FROM flows;"))
                .containsExactly(
                        "2026-01-01 2026-01-01T23:59:59.999999Z 2026-01-02T00:00:01.999999Z 2001:db8:aaaa:bbbb::1 443 300",
                        "2026-01-02 2026-01-02T00:00:00Z null null null 84",
                        "2026-01-02 2026-01-02T00:00:00.000001Z 2026-01-02T00:00:00.000001Z 10.0.0.1 53 70");
    }

    @Test
    void valuesHaveThePromisedTypes() {
        String sql = "SELECT true, 1::TINYINT, 2::HUGEINT, 1.50, 0.1::FLOAT, 'é', TIMESTAMP '1969-12-31 23:59:59.5',"
                + " TIMESTAMPTZ '2026-01-01 12:00:00', DATE '2026-01-01', [1, 2], INTERVAL 1 DAY, NULL::TIMESTAMP";
        try (Engine engine = EmbeddedEngine.open(data.vault, 1);
                QueryResult result = engine.query(sql, TimeRange.ALL)) {
            assertThat(result.next()).isTrue();
            assertThat(IntStream.range(0, 12).mapToObj(result::value))
                    .containsExactly(
                            true,
                            1L,
                            BigInteger.TWO,
                            new BigDecimal("1.50"),
                            0.1,
                            "é",
                            Instant.parse("1969-12-31T23:59:59.5Z"),
                            Instant.parse("2026-01-01T12:00:00Z"),
                            LocalDate.parse("2026-01-01"),
                            "[1, 2]",
                            "1 day",
                            null);
        }
    }

    @Test
    void aTimeRangeIncludesItsStartAndExcludesItsEnd() {
        data.addFlows(FLOWS);
        Instant midnight = Instant.parse("2026-01-02T00:00:00Z");
        String sql = "SELECT bytes FROM flows";
        assertThat(data.query(sql, new TimeRange(midnight, null))).containsExactly("84", "70");
        assertThat(data.query(sql, new TimeRange(null, midnight))).containsExactly("300");
        assertThat(data.query(sql, new TimeRange(midnight, midnight.plusNanos(1000))))
                .containsExactly("84");
        assertThat(data.query(sql, new TimeRange(midnight.plusNanos(1), Instant.MAX)))
                .containsExactly("70");
        assertThat(data.query(sql, new TimeRange(midnight, midnight))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void manyBatchesAndFilesAreEachReadOnce(int threads) {
        addNumberedFlows();
        String sql = "SELECT count(*), sum(bytes), count(src_ip), count(DISTINCT src_ip) FROM flows";
        try (Engine engine = EmbeddedEngine.open(data.vault, threads)) {
            assertThat(TestVault.rows(engine, sql, TimeRange.ALL)).containsExactly("300000 44999850000 150000 150000");
            assertThat(engine.progress()).isEqualTo(1);
            TimeRange part = new TimeRange(Instant.ofEpochSecond(50_000), Instant.ofEpochSecond(100_000));
            assertThat(TestVault.rows(engine, sql, part)).containsExactly("50000 3749975000 25000 25000");
        }
    }

    @Test
    void eachQuerySeesTheNewestSnapshot() {
        try (Engine engine = EmbeddedEngine.open(data.vault, 1)) {
            assertThat(TestVault.rows(engine, "SELECT count(*) FROM flows", TimeRange.ALL))
                    .containsExactly("0");
            data.addFlows(FLOWS);
            assertThat(TestVault.rows(engine, "SELECT count(*) FROM flows", TimeRange.ALL))
                    .containsExactly("3");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyEncryptedColumnsNeedTheRightKey(boolean anotherKeystore) {
        data.addFlows(FLOWS);
        Keystore keystore = Keystore.at(folder.resolve("other-keys/keystore.json"));
        if (anotherKeystore) {
            Vault.openOrCreate(folder.resolve("other-vault"), keystore);
        }
        try (Engine engine = EmbeddedEngine.open(Vault.open(data.vault.folder(), keystore), 2)) {
            for (String sql : List.of("SELECT * FROM flows", "SELECT count(*) FROM flows WHERE src_ip IS NULL")) {
                assertThatThrownBy(() -> TestVault.rows(engine, sql, TimeRange.ALL))
                        .isInstanceOf(TracevaultException.class)
                        .hasMessageContaining("addresses")
                        .hasMessageNotContaining("Exception");
            }
            assertThat(TestVault.rows(engine, "SELECT count(*), sum(bytes) FROM (FROM flows)", TimeRange.ALL))
                    .containsExactly("3 454");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    SELEC 1                                                          | syntax error at or near "SELEC"
                    SELECT byts FROM flows WHERE day = '2026-01-01'                  | Candidate bindings: "bytes"
                    SELECT * FROM flows WHERE ts > 'soon'                            | soon
                    SELECT sum(src_ip::INTEGER) FROM flows                           | Could not convert string
                    SELECT if(i = 900000, error('late'), i) FROM range(1000000) t(i) | late
                    CREATE TABLE copied AS FROM flows                                | can only read
                    DROP VIEW flows                                                  | can only read
                    SET enable_external_access = true; SELECT 1                      | locked
                    """)
    void aFailedQuerySaysWhyAndLeavesTheEngineUsable(String sql, String message) {
        data.addFlows(FLOWS);
        try (Engine engine = EmbeddedEngine.open(data.vault, 2)) {
            assertThatThrownBy(() -> TestVault.rows(engine, sql, TimeRange.ALL))
                    .isInstanceOf(TracevaultException.class)
                    .hasMessageContaining(message)
                    .hasMessageNotContaining("Exception");
            assertThat(TestVault.rows(engine, "SELECT count(*) FROM flows", TimeRange.ALL))
                    .containsExactly("3");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"COPY flows TO %s; SELECT 1", "ATTACH %s AS copy; SELECT 1", "FROM read_text(%s)"})
    void sqlCannotTouchFiles(String template) {
        data.addFlows(FLOWS);
        Path file = folder.resolve("clear");
        assertThatThrownBy(() -> data.query(template.replace("%s", SqlText.literal(file.toString()))))
                .hasMessageContaining("disabled");
        assertThat(file).doesNotExist();
    }

    @Test
    void thereIsNowhereToSpill() {
        assertThat(data.query("SELECT current_setting('temp_directory') = '', current_setting('allowed_directories')"))
                .containsExactly("true []");
    }

    @Test
    @Timeout(60)
    void anotherThreadCanCancelAQuery() throws InterruptedException {
        addNumberedFlows();
        try (Engine engine = EmbeddedEngine.open(data.vault, 2)) {
            String endless = "SELECT sum(hash(i + bytes)) FROM flows, range(1000000000000) t(i)";
            CompletableFuture<?> query =
                    CompletableFuture.runAsync(() -> TestVault.rows(engine, endless, TimeRange.ALL));
            while (engine.progress() == 0 && !query.isDone()) {
                Thread.sleep(5);
            }
            engine.cancel();
            assertThatThrownBy(query::join).hasRootCauseMessage("the query was cancelled");
            assertThat(TestVault.rows(engine, "SELECT count(*) FROM flows", TimeRange.ALL))
                    .containsExactly("300000");
        }
    }

    /** Flow n is n seconds after 1970 and has n bytes, and a sender if n is even. They cover four days. */
    private void addNumberedFlows() {
        data.commit(sink -> {
            RowWriter row = sink.writer(Flows.TABLE);
            for (long number = 0; number < 300_000; number++) {
                row.begin(number * 1_000_000, 1);
                row.setLong(Flows.BYTES, number);
                if (number % 2 == 0) {
                    row.setAddress(Flows.SRC_IP, false, 0, number);
                }
                row.end();
            }
        });
    }
}
