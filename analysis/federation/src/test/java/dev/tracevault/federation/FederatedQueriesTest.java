package dev.tracevault.federation;

import static dev.tracevault.federation.MissingSitesTest.missing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.TableListing;
import dev.tracevault.federation.query.QueryMessages.Failure;
import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Strategy;
import dev.tracevault.federation.sim.Experiment;
import dev.tracevault.federation.sim.MemorySite;
import dev.tracevault.federation.sim.SimulatedFederation;
import dev.tracevault.federation.sim.SimulatedNetwork;
import dev.tracevault.federation.store.Tuples;
import dev.tracevault.model.ColumnType;
import dev.tracevault.query.internal.ResultType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries on the simulated network, against DuckDB on all sites' rows together. */
class FederatedQueriesTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final String JOIN = "SELECT count(*) FROM l, r WHERE l.k = r.k";
    private static final List<Relation.Attribute> COLUMNS = List.of(
            new Relation.Attribute("k", ColumnType.BIGINT), new Relation.Attribute("t", ColumnType.TEXT),
            new Relation.Attribute("n", ColumnType.BIGINT), new Relation.Attribute("x", ColumnType.DOUBLE));

    private final List<Map<String, List<List<Object>>>> rowsBySite = new ArrayList<>();
    private SimulatedFederation simulation;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("tracevault.seeds", 5));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void randomQueriesOverScatteredRowsEqualDuckDbOnTheUnion(int seed) throws SQLException {
        Random random = new Random(seed);
        scatter(random, 1 + random.nextInt(9));
        RandomQueries queries = new RandomQueries(random);
        try (Connection duckDb = union()) {
            for (int number = 0; number < 30; number++) {
                boolean joins = number % 3 > 0;
                String sql = queries.next(joins);
                List<String> expected = rowsOf(duckDb, sql);
                for (Strategy strategy : joins ? List.of(Strategy.HASH, Strategy.FETCH) : List.of(Strategy.AUTO)) {
                    SimulatedFederation.Answer answer = ask(sql, strategy);
                    assertThat(answer.ending).as(sql).isInstanceOfSatisfying(Outcome.class, outcome -> assertThat(
                                    outcome.problems())
                            .as(sql)
                            .isEmpty());
                    assertThat(comparable(answer.rows, sql))
                            .as("%s: %s", strategy, sql)
                            .isEqualTo(expected);
                    assertValuesHaveTheirColumnsTypes(answer, sql);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT t, n FROM (SELECT t, count(*) AS n FROM l GROUP BY t) g WHERE n > 1",
                "WITH busy AS (SELECT k, sum(n) AS total FROM l GROUP BY k) SELECT r.t, max(total) FROM busy JOIN r USING (k) GROUP BY r.t",
                "SELECT count(*), sum(n), min(t), avg(x) FROM l WHERE k > 1000",
                "SELECT t FROM l WHERE k = 1 AND t IS NOT NULL ORDER BY upper(t) DESC, t",
                "SELECT CAST(x AS BIGINT), CAST(n AS VARCHAR), n % nullif(k, 0), CAST(n / 2 AS INTEGER) FROM l WHERE n % 2 = 0 AND x % 1 <> 0.5",
                "SELECT * FROM r LIMIT 0"
            })
    void otherShapesEqualDuckDbToo(String sql) throws SQLException {
        scatter(new Random(1), 4);
        try (Connection duckDb = union()) {
            SimulatedFederation.Answer answer = ask(sql, Strategy.AUTO);
            assertThat(answer.ending).isInstanceOf(Outcome.class);
            assertThat(comparable(answer.rows, sql)).isEqualTo(rowsOf(duckDb, sql));
            assertValuesHaveTheirColumnsTypes(answer, sql);
        }
    }

    private static void assertValuesHaveTheirColumnsTypes(SimulatedFederation.Answer answer, String sql) {
        Map<ResultType, Class<?>> classes = Map.of(
                ResultType.BOOLEAN, Boolean.class,
                ResultType.INTEGER, Long.class,
                ResultType.DOUBLE, Double.class,
                ResultType.TEXT, String.class);
        for (List<Object> row : answer.rows) {
            assertThat(row).as(sql).hasSameSizeAs(answer.columns);
            for (int index = 0; index < row.size(); index++) {
                if (row.get(index) != null) {
                    assertThat(row.get(index))
                            .as(sql)
                            .isInstanceOf(classes.get(answer.columns.get(index).type()));
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SELECT 1 FROM l LEFT JOIN r ON l.k = r.k | no LEFT JOIN",
                "SELECT 1 FROM l, r WHERE l.k < r.k | without an equality",
                "SELECT k FROM l UNION SELECT k FROM r | no UNION",
                "SELECT sum(n) OVER () FROM l | no window",
                "SELECT k FROM l WHERE k IN (SELECT k FROM r) | no subquery",
                "SELECT stddev_pop(x) FROM l | no STDDEV_POP",
                "SELECT k FROM l GROUP BY ROLLUP (k) | no GROUPING SETS",
                "DELETE FROM l | no DELETE",
                "SELECT now() FROM l | no now",
                "SELECT k, count(*) FROM l GROUP BY ALL | no GROUP BY ALL",
                "SELECT secret FROM l | that sites share",
                "SELECT 1 FROM other | that sites share",
                "SELEC 1 | cannot parse",
                "SELECT n * 9223372036854775807 FROM l | overflowed"
            })
    void whatCannotBeAnsweredIsRefusedByName(String sql, String reason) {
        scatter(new Random(1), 2);
        assertThat(ask(sql, Strategy.AUTO).ending)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.reason()).contains(reason));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SELECT count(*) FROM l | l()",
                "SELECT 1 FROM l | l()",
                "SELECT count(*) FROM l WHERE n > 1 | l(n)",
                "SELECT max(x) FROM l GROUP BY t | l(t, x)",
                "SELECT count(*) FROM (SELECT * FROM l) a | l()",
                "SELECT t FROM l ORDER BY n LIMIT 1 | l(t, n)",
                "SELECT count(*) FROM l, r WHERE l.n = r.k | l(n)"
            })
    void aScanAsksOnlyForTheColumnsThatAreUsed(String sql, String scan) {
        scatter(new Random(1), 1);
        assertThat(ask("EXPLAIN " + sql, Strategy.AUTO).rows.toString()).contains("Scan " + scan);
    }

    @Test
    void afterAFailureTheOtherSitesAnswerWithoutTheStaleCopy() throws SQLException {
        scatter(new Random(2), 6);
        assertThat(ask("EXPLAIN " + JOIN, Strategy.AUTO).rows.toString()).contains("Fetch matches");

        SimulatedFederation.Answer during = simulation.ask(JOIN, Strategy.HASH, TIMEOUT);
        simulation.network.runFor(Duration.ofMillis(900));
        simulation.fail(simulation.members.get(5));
        rowsBySite.remove(5);
        assertThat(simulation.network.runUntil(() -> during.ending != null, TIMEOUT.dividedBy(2)))
                .isTrue();
        assertThat(((Outcome) during.ending).problems()).isNotEmpty();
        assertThat(((Outcome) during.ending).sites()).containsExactly("n0", "n1", "n2", "n3", "n4");

        simulation.network.runFor(SimulatedNetwork.FAILURE_TIMEOUT);
        assertThat(ask("EXPLAIN " + JOIN, Strategy.AUTO).rows.toString()).contains("Symmetric hash join");
        assertThat(((Outcome) ask(JOIN, Strategy.FETCH).ending).problems())
                .containsExactly(missing("n5"), "a published table's copy is incomplete or out of date");
        SimulatedFederation.Answer after = ask(JOIN, Strategy.AUTO);
        assertThat(((Outcome) after.ending).problems()).containsExactly(missing("n5"));
        try (Connection duckDb = union()) {
            assertThat(comparable(after.rows, JOIN)).isEqualTo(rowsOf(duckDb, JOIN));
        }
    }

    @Test
    void aPeerThatHasLostEveryoneSaysSo() {
        scatter(new Random(3), 3);
        simulation.members.get(0).host().moveTo(1);
        simulation.network.runFor(TIMEOUT);

        assertThat(((Outcome) ask(JOIN, Strategy.AUTO).ending).problems())
                .containsExactly("n0 has no contact with any other site", missing("n1"), missing("n2"));
    }

    @Test
    void manyGroupsAndDistinctValuesCrossTheNetworkInParts() {
        List<TableListing> listings = List.of(new TableListing("l", COLUMNS, 0, true, "", ""));
        simulation = new SimulatedFederation(
                        1,
                        2,
                        TIMEOUT,
                        site -> new MemorySite(listings, table -> LongStream.range(0, 60_000)
                                .mapToObj(row -> Tuples.of(row + site, "a", 1L, 0.5))))
                .growTo(2);

        assertThat(ask(
                                "SELECT count(DISTINCT k), sum(c) FROM (SELECT k, count(*) AS c FROM l GROUP BY k) g",
                                Strategy.AUTO)
                        .rows)
                .containsExactly(List.of(60_001L, 120_000L));
    }

    @Test
    void aShortTimeoutStillGivesWhatTheOthersHave() {
        scatter(new Random(3), 6);
        simulation.fail(simulation.members.get(5));
        SimulatedFederation.Answer answer =
                simulation.ask("SELECT site FROM sites ORDER BY site", Strategy.AUTO, Duration.ofSeconds(3));

        assertThat(simulation.network.runUntil(() -> answer.ending != null, Duration.ofSeconds(4)))
                .isTrue();
        assertThat(answer.rows).hasSize(5);
        assertThat(((Outcome) answer.ending).problems())
                .hasSize(2)
                .contains(missing("n5"))
                .anyMatch(problem -> problem.contains("did not answer"));
    }

    @Test
    void theSimulationsRepeatAndBothJoinsAgree() {
        List<List<Object>> joins = Experiment.JOINS.run(8, 2, 1).toList();

        assertThat(Experiment.JOINS.run(8, 2, 1)).isEqualTo(joins);
        assertThat((Integer) joins.get(0).get(2)).isEqualTo(joins.get(1).get(2)).isBetween(700, 1300);
    }

    /** The rows have NULLs and duplicates, and a third of the keys are 0. Fractions are quarters, so sums are exact in any order. */
    private void scatter(Random random, int sites) {
        IntStream.range(0, sites)
                .forEach(site -> rowsBySite.add(Map.of("l", new ArrayList<>(), "r", new ArrayList<>())));
        for (int count = 0; count < 240; count++) {
            List<Object> row = Tuples.of(
                    random.nextInt(3) == 0 ? 0 : random.nextLong(12),
                    List.of("a", "ab", "b", "é", "😀", "\uFFFD", "").get(random.nextInt(7)),
                    random.nextLong(-2, 6),
                    random.nextInt(24) / 4.0);
            row.replaceAll(value -> random.nextInt(10) == 0 ? null : value);
            rowsBySite
                    .get(random.nextInt(1 + random.nextInt(sites)))
                    .get(count % 2 == 0 ? "l" : "r")
                    .addAll(Collections.nCopies(1 + random.nextInt(5) / 4, row));
        }
        List<TableListing> listings = List.of(
                new TableListing("l", COLUMNS, 0, true, "", ""), new TableListing("r", COLUMNS, 0, true, "", "k"));
        simulation = new SimulatedFederation(random.nextLong(), 2, Duration.ofMinutes(10), site -> {
                    Map<String, List<List<Object>>> own = rowsBySite.get(site);
                    return new MemorySite(listings, table -> own.get(table).stream());
                })
                .growTo(sites);
    }

    private SimulatedFederation.Answer ask(String sql, Strategy strategy) {
        SimulatedFederation.Answer answer = simulation.ask(sql, strategy, TIMEOUT);
        simulation.network.runUntil(() -> answer.ending != null, TIMEOUT);
        return answer;
    }

    private Connection union() throws SQLException {
        Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        try (Statement statement = duckDb.createStatement()) {
            statement.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'");
            for (String table : List.of("l", "r")) {
                statement.execute("CREATE TABLE " + table + " (k BIGINT, t VARCHAR, n BIGINT, x DOUBLE); INSERT INTO "
                        + table + " VALUES "
                        + rowsBySite.stream()
                                .flatMap(site -> site.get(table).stream())
                                .map(row -> row.stream()
                                        .map(value -> value == null ? "NULL" : "'" + value + "'")
                                        .collect(Collectors.joining(",", "(", ")")))
                                .collect(Collectors.joining(",")));
            }
        }
        return duckDb;
    }

    private static List<String> rowsOf(Connection duckDb, String sql) throws SQLException {
        List<List<Object>> rows = new ArrayList<>();
        try (Statement statement = duckDb.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                Object[] row = new Object[result.getMetaData().getColumnCount()];
                for (int position = 0; position < row.length; position++) {
                    row[position] = result.getObject(position + 1);
                }
                rows.add(Arrays.asList(row));
            }
        }
        return comparable(rows, sql);
    }

    private static List<String> comparable(List<List<Object>> rows, String sql) {
        Stream<String> lines = rows.stream().map(row -> row.stream()
                .map(value -> value instanceof Number number
                        ? String.format(Locale.ROOT, "%.9f", number.doubleValue() + 0.0)
                        : String.valueOf(value))
                .collect(Collectors.joining("|")));
        return (sql.contains("ORDER BY") ? lines : lines.sorted()).toList();
    }
}
