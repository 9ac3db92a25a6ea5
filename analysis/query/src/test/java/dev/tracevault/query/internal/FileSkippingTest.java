package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.query.internal.duckdb.DuckDb;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSkippingTest {
    /**
     * Queries with a place for a condition. In most of them, a file that fails the condition still affects the result,
     * and must not be skipped.
     */
    private static final List<String> QUERIES = List.of(
            "SELECT bytes FROM flows WHERE $1",
            "SELECT count(*) FROM flows WHERE $1 AND $2",
            "SELECT end_ts FROM (SELECT day, end_ts, ts, bytes FROM flows WHERE bytes > 1 AND $1) WHERE $2",
            "SELECT bytes FROM flows WHERE $1 OR bytes % 5 = 0",
            "SELECT bytes FROM flows WHERE $1 UNION ALL SELECT bytes FROM flows WHERE $2",
            "SELECT bytes FROM flows EXCEPT SELECT bytes FROM flows WHERE $1",
            "SELECT bytes, (SELECT count(*) FROM flows) FROM flows WHERE $1",
            "SELECT bytes FROM flows WHERE $1 AND bytes + 3 NOT IN (SELECT bytes FROM flows WHERE $2)",
            "SELECT bytes FROM flows a WHERE $1 AND EXISTS (FROM flows WHERE bytes = a.bytes + 3 AND $2)",
            "SELECT bytes, n FROM flows LEFT JOIN range(40) r(n) ON n = bytes AND $1",
            "SELECT bytes, n FROM flows RIGHT JOIN range(40) r(n) ON n = bytes AND $1",
            "SELECT bytes, n FROM flows FULL JOIN range(40) r(n) ON n = bytes WHERE $1 OR ts IS NULL",
            "SELECT bytes, n FROM flows JOIN (SELECT bytes + 3 AS n FROM flows) ON n = bytes WHERE $1",
            "SELECT bytes FROM (FROM flows ORDER BY bytes LIMIT 7) WHERE $1",
            "SELECT n FROM (SELECT *, row_number() OVER (ORDER BY ts) AS n FROM flows) WHERE $1",
            "SELECT bytes FROM flows QUALIFY lag(bytes) OVER (ORDER BY ts) > 0 AND $1",
            "SELECT day FROM (SELECT day, min(ts) AS ts FROM flows GROUP BY day) WHERE $1",
            "SELECT bytes FROM (SELECT end_ts AS ts, end_ts::DATE AS day, bytes FROM flows) WHERE $1",
            "WITH f AS MATERIALIZED (FROM flows) SELECT bytes FROM f WHERE $1 UNION ALL SELECT bytes FROM f WHERE $2",
            "WITH f AS (FROM flows WHERE $1) SELECT count(*) FROM f, flows WHERE f.bytes < flows.bytes");

    private static final List<String> TIMES_OF_DAY = List.of("00:00:00", "12:00:00", "23:59:59.999999");

    @TempDir
    Path folder;

    private TestVault data;

    /** One file for each of 1 to 5 January, with three flows that each last two days. */
    @BeforeEach
    void createVault() {
        data = new TestVault(folder);
        StringBuilder flows = new StringBuilder();
        int bytes = 0;
        for (int day = 1; day <= 5; day++) {
            for (String time : TIMES_OF_DAY) {
                flows.append("2026-01-0" + day + "T" + time + "Z 172800 10.0.0.1 1 10.0.0.2 2 6 1 " + ++bytes + "\n");
            }
        }
        data.addFlows(flows.toString());
    }

    @Test
    void resultsMatchThoseOfAnOrdinaryTable() throws SQLException {
        Random random = new Random(1);
        try (Engine engine = EmbeddedEngine.open(data.vault, 2);
                Connection reference = DuckDb.open(1, GeoDatabases.NONE, 1L << 30)) {
            List<String> rows = TestVault.rows(
                    engine,
                    "SELECT format('(''{}'', ''{}'', {}, ''{}'')', ts, end_ts, bytes, day) FROM flows",
                    TimeRange.ALL);
            DuckDb.execute(
                    reference,
                    "CREATE TABLE flows (ts TIMESTAMP, end_ts TIMESTAMP, bytes BIGINT, day DATE);"
                            + " INSERT INTO flows VALUES " + String.join(", ", rows));
            for (String template : QUERIES) {
                for (int round = 0; round < 15; round++) {
                    String query = template.replace("$1", condition(random, 2)).replace("$2", condition(random, 1));
                    String sql = "SELECT result::VARCHAR FROM (" + query + ") result ORDER BY 1";
                    assertThat(TestVault.rows(engine, sql, TimeRange.ALL))
                            .as(query)
                            .isEqualTo(texts(reference, sql));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "day = '2026-01-03'",
                "day IN ('2025-01-01', '2026-01-03', '2027-01-01')",
                "'2026-01-02' < day AND day < '2026-01-04' AND bytes > 0",
                "ts >= '2026-01-03' AND ts < TIMESTAMP '2026-01-03' + INTERVAL 1 DAY",
                "ts BETWEEN '2026-01-03' AND '2026-01-03 23:59:59.999999'",
                "in_subnet(src_ip, '10.0.0.0/8') AND ts::DATE = '2026-01-03'",
                "date_trunc('day', ts) = '2026-01-03'",
                "ts >= TIMESTAMPTZ '2026-01-03 01:00:00+01' AND NOT day > '2026-01-03'",
                "day = '2026-01-03' OR ts < now() - INTERVAL 500 YEAR"
            })
    void skippedFilesAreNeverOpened(String condition) throws IOException {
        deleteAllButTheThirdDay();
        assertThat(data.query("SELECT sum(bytes) FROM flows WHERE " + condition))
                .containsExactly("24");
    }

    @Test
    void aTimeRangeSkipsFilesAndSoDoesEachSideOfAJoin() throws IOException {
        deleteAllButTheThirdDay();
        TimeRange thirdDay =
                new TimeRange(Instant.parse("2026-01-03T00:00:00Z"), Instant.parse("2026-01-04T00:00:00Z"));
        assertThat(data.query("SELECT sum(bytes) FROM flows", thirdDay)).containsExactly("24");
        assertThat(data.query("SELECT sum(a.bytes) FROM flows a JOIN flows b USING (day) WHERE a.day = '2026-01-03'"))
                .containsExactly("72");
        assertThatThrownBy(() -> data.query("SELECT sum(bytes) FROM flows WHERE day >= '2026-01-03'"))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContaining(".orc");
    }

    private void deleteAllButTheThirdDay() throws IOException {
        for (DataFile file : data.vault.snapshot().files(Flows.TABLE)) {
            if (file.day().getDayOfMonth() != 3) {
                Files.delete(data.vault.folder().resolve(file.path()));
            }
        }
    }

    private static String condition(Random random, int depth) {
        String column = pick(random, List.of("ts", "day", "ts::DATE", "ts::TIMESTAMPTZ", "ts::TIMESTAMP_S"));
        return switch (random.nextInt(depth == 0 ? 5 : 8)) {
            case 0 -> column + " BETWEEN " + time(random) + " AND " + time(random);
            case 1 -> column + " IN (" + time(random) + ", " + time(random) + ", NULL)";
            case 2 -> time(random) + comparison(random) + column;
            case 3, 4 -> column + comparison(random) + time(random);
            case 5 -> "(NOT " + condition(random, depth - 1) + ")";
            case 6 -> "(" + condition(random, depth - 1) + " AND " + condition(random, depth - 1) + ")";
            default -> "(" + condition(random, depth - 1) + " OR " + condition(random, depth - 1) + ")";
        };
    }

    private static String comparison(Random random) {
        return pick(random, List.of(" < ", " <= ", " = ", " >= ", " > ", " <> "));
    }

    private static String time(Random random) {
        if (random.nextInt(12) == 0) {
            return pick(random, List.of("DATE 'infinity'", "TIMESTAMP '-infinity'"));
        }
        return pick(random, List.of("DATE", "TIMESTAMP", "TIMESTAMPTZ")) + " '2026-01-0" + (1 + random.nextInt(6)) + " "
                + pick(random, TIMES_OF_DAY) + "'";
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<String> texts(Connection connection, String sql) throws SQLException {
        List<String> texts = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) {
                texts.add(rows.getString(1));
            }
        }
        return texts;
    }
}
