package dev.tracevault.query.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Auth;
import dev.tracevault.model.tables.Dns;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.index.IndexSearch;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.view.QueryScope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Conditions on text and filters skip files by their indexes, and never change an answer. */
class TextConditionsTest {
    private static final int DAYS = 6;
    private static final String RARE = "198.51.100.7";
    private static final List<String> ADDRESSES = List.of(
            "10.0.0.1",
            "10.0.0.11",
            "10.0.1.1",
            "010.0.0.1",
            "192.0.2.255",
            "2001:db8::1",
            "2001:DB8::1",
            "fe80::1",
            "-");
    private static final List<String> SUBNETS =
            List.of("10.0.0.0/24", "10.0.0.1", "0.0.0.0/0", "2001:db8::/64", "::/0");
    private static final List<String> NAMES =
            List.of("example", "a.example", "b.a.example", "ba.example", "A.Example.", "c.test", "-");
    private static final List<String> USERS = List.of("root", "Root", "rené", "o'neil", "corp\\ann", "10.0.0.1", "-");
    private static final List<String> ADDRESS_LISTS =
            List.of("10.0.0.1", "10.0.0.11,10.0.1.1", "fe80::1,192.0.2.255", "-");
    private static final List<String> NAME_LISTS = List.of("a.example", "c.test,b.a.example", "ba.example,c.test", "-");
    private static final Map<String, List<String>> VALUES = Map.of(
            "src_ip",
            ADDRESSES,
            "dst_ip",
            ADDRESSES,
            "next_hop",
            ADDRESSES,
            "client_ip",
            ADDRESSES,
            "name",
            NAMES,
            "answers",
            ADDRESS_LISTS,
            "answer_names",
            NAME_LISTS,
            "user_name",
            USERS,
            "target_user",
            USERS,
            "reverse_bytes",
            List.of("7", "-"));
    private static final List<String> QUERIES = List.of(
            "FROM $t WHERE $1",
            "SELECT count(*) FROM $t WHERE $1 AND $2",
            "SELECT ts FROM (FROM $t WHERE $1) WHERE $2",
            "SELECT ts FROM $t WHERE $1 UNION ALL SELECT ts FROM $t WHERE $2",
            "SELECT ts, $1 FROM $t WHERE $2",
            "SELECT ts FROM (FROM $t ORDER BY ALL LIMIT 7) WHERE $1",
            "SELECT ts, n FROM $t RIGHT JOIN range(2) r(n) ON $1");

    @TempDir
    private static Path folder;

    private static TestVault data;
    private static EmbeddedEngine engine;

    private final Random random = new Random(1);

    /** Each table has a small file for each day, so that each file lacks most values. */
    @BeforeAll
    static void createVault() {
        data = new TestVault(folder);
        fill(Flows.TABLE, "src_ip", "dst_ip", "next_hop", "reverse_bytes");
        fill(Dns.TABLE, "client_ip", "name", "answers", "answer_names");
        fill(Auth.TABLE, "src_ip", "user_name", "target_user");
        engine = EmbeddedEngine.open(data.vault, 1);
    }

    @AfterAll
    static void close() {
        engine.close();
    }

    @ParameterizedTest
    @CsvSource({
        "flows, src_ip dst_ip next_hop",
        "traffic, src_ip dst_ip next_hop",
        "dns, client_ip name answers",
        "auth, src_ip user_name target_user"
    })
    void conditionsGiveTheRowsOfAScanThatTakesNone(String table, String names) {
        List<String> columns = List.of(names.split(" "));
        for (String template : QUERIES) {
            for (int round = 0; round < 2; round++) {
                String query = template.replace("$1", condition(columns, 2)).replace("$2", condition(columns, 1));
                String selected = "SELECT ts, day, " + String.join(", ", columns) + " FROM " + table;
                // No condition passes a LIMIT.
                assertThat(rows(query.replace("$t", "(" + selected + ")")))
                        .as(query)
                        .containsExactlyInAnyOrderElementsOf(
                                rows(query.replace("$t", "(" + selected + " LIMIT 100000)")));
            }
        }
    }

    @Test
    void scopesGiveTheSameRowsWithoutIndexes() {
        Snapshot indexed = data.vault.snapshot();
        Snapshot bare = data.withoutAppendices();
        for (int round = 0; round < 20; round++) {
            String filters = filter() + (random.nextInt(3) == 0 ? " " + filter() : "");
            String sql = ScopeComment.prepend(
                    QueryScope.sharing(TestVault.scope(filters), 0),
                    "SELECT 1, ts FROM flows UNION ALL SELECT 2, ts FROM traffic UNION ALL SELECT 3, ts FROM dns UNION ALL SELECT 4, ts FROM auth ORDER BY ALL");
            engine.pin(bare);
            List<String> expected = rows(sql);
            engine.pin(indexed);
            assertThat(rows(sql)).as(filters).isEqualTo(expected);
        }
    }

    @Test
    void theIndexFindsEachItemOfAList() {
        List<Filter.OfText> tests = new ArrayList<>();
        ADDRESSES.forEach(address -> tests.add(new Filter.In(Dns.ANSWERS, Set.of(address))));
        SUBNETS.forEach(subnet -> tests.add(new Filter.InSubnet(Dns.ANSWERS, List.of(Subnet.parse(subnet)))));
        NAMES.forEach(name -> tests.add(new Filter.InDomain(Dns.ANSWER_NAMES, Set.of(name))));
        List<DataFile> files = data.vault.snapshot().files(Dns.TABLE);
        for (Filter.OfText test : tests) {
            Scan scan = new Scan(
                    Shape.STORED, List.<Column>of(Table.TS), Bounds.ALL, 0, new Filter.AnyItem(test), Filter.ANY);
            List<DataFile> chosen = List.copyOf(new IndexSearch(Dns.TABLE, scan, column -> false)
                    .select(data.vault, files)
                    .keySet());
            assertThat(times(scan, chosen)).as(test.toString()).isEqualTo(times(scan, files));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            flows   | src_ip = '$rare'                                         | 1
            flows   | src_ip = '198.51.100.8'                                  | 0
            traffic | '$rare' IN (src_ip, dst_ip) AND is_reverse IS NOT NULL   | 1
            flows   | in_subnet(src_ip, '198.51.100.0/24')                     | 1
            flows   | src_ip IN ('$rare', 'a', 'b', 'c', 'd', 'e', 'f', 'g')   | 1
            dns     | client_ip = '$rare' OR name = 'nowhere.test'             | 1
            auth    | src_ip = '$rare' AND day > '1970-01-01'                  | 0
            auth    | user_name IN ('nobody', 'no one')                        | 0
            auth    | user_name COLLATE NOCASE = 'nobody'                      | 6
            flows   | src_ip = '$rare' OR bytes > 0                            | 6
            """)
    void aRareValueReadsOnlyItsFiles(String table, String condition, int files) {
        assertThat(rows("EXPLAIN SELECT count(*) FROM " + table + " WHERE " + condition.replace("$rare", RARE)))
                .last()
                .asString()
                .startsWith("Scan of " + table + ": files: " + files + " of " + DAYS + ",");
    }

    @Test
    void explainGivesALineARowAndNamesTheSummaryOfEachScan() {
        assertThat(
                        rows(
                                "/* a comment */ explain SELECT src_ip, sum(bytes) FROM summed.traffic GROUP BY 1 UNION ALL SELECT next_hop, sum(bytes) FROM summed.traffic GROUP BY 1"))
                .noneMatch(line -> line.contains("\n"))
                .anyMatch(line -> line.contains("VAULT_SCAN"))
                .contains(
                        "Scan of summed.traffic: files: 6 of 6, rows: 18, summaries: sources (6 files)",
                        "Scan of summed.traffic: files: 6 of 6, rows: 18, summaries: none");
    }

    private static void fill(Table table, String... columns) {
        Random values = new Random(columns.length);
        StringBuilder text = new StringBuilder("ts|" + String.join("|", columns));
        for (int row = 0; row < 3 * DAYS; row++) {
            text.append('\n').append(row * 8 * 3600);
            for (int index = 0; index < columns.length; index++) {
                List<String> choices = VALUES.getOrDefault(columns[index], List.of());
                text.append('|').append(row == 0 && index == 0 ? RARE : choices.get(values.nextInt(choices.size())));
            }
        }
        data.add(table, text.toString());
    }

    private String condition(List<String> columns, int depth) {
        String column = pick(columns);
        String value = literal(column);
        return switch (random.nextInt(depth == 0 ? 9 : 14)) {
            case 0, 1 -> column + " = " + value;
            case 2 -> value + " IN (" + column + ", " + pick(columns) + ")";
            case 3, 4 ->
                pick(List.of(column, column, column + " COLLATE NOCASE")) + " IN (" + value + ", "
                        + Stream.generate(() -> literal(column))
                                .limit(pick(List.of(1, 7)))
                                .collect(Collectors.joining(", "))
                        + pick(List.of(")", ")", ", NULL)", " COLLATE NOCASE)"));
            case 5 -> "in_subnet(" + column + ", '" + pick(SUBNETS) + "')";
            case 6 -> column + " = " + value + " COLLATE NOCASE";
            case 7 ->
                pick(List.of("upper(%s)", "try_cast(%s AS BLOB)::VARCHAR", "coalesce(%s, '-')"))
                                .formatted(column) + " = " + value;
            case 8 ->
                pick(List.of(
                        "day < '1970-01-04'",
                        "day IN ('1970-01-02', '1970-01-03', '1970-01-05', '1971-01-01', '1972-01-01', '1973-01-01')"));
            case 9 -> "(NOT " + condition(columns, depth - 1) + ")";
            case 10, 11 -> "(" + condition(columns, depth - 1) + " AND " + condition(columns, depth - 1) + ")";
            default -> "(" + condition(columns, depth - 1) + " OR " + condition(columns, depth - 1) + ")";
        };
    }

    private String literal(String column) {
        return SqlText.literal(pick(VALUES.getOrDefault(column, List.of())));
    }

    private String filter() {
        String sign = random.nextInt(6) == 0 ? "=!" : "=";
        return switch (random.nextInt(3)) {
            case 0 -> pick(List.of("host", "src", "dst")) + sign + pick(SUBNETS);
            case 1 -> "name" + sign + pick(NAMES.subList(0, NAMES.size() - 1));
            default -> "user" + sign + pick(USERS);
        };
    }

    private <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    private static List<Long> times(Scan scan, List<DataFile> files) {
        List<Long> times = new ArrayList<>();
        scan.forEachRow(data.vault, Stripe.allOf(files), row -> times.add(row.getLong(Table.TS)));
        return times;
    }

    private static List<String> rows(String sql) {
        return TestVault.rows(engine, sql, TimeRange.ALL);
    }
}
