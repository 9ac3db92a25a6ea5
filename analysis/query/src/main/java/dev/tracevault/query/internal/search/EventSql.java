package dev.tracevault.query.internal.search;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.view.ScopeFilters;
import dev.tracevault.vault.view.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The SQL that shows the rows of any tables as one list of events, going by their columns' roles. It has no condition on
 * the value that is sought, which the query's scope gives to the scanner.
 */
final class EventSql {
    /** The first branch of a union has no rows. It names the columns, and gives them their types. */
    private static final String EVENT_COLUMNS = """
            SELECT CAST(NULL AS TIMESTAMP) AS ts, '' AS "table", '' AS src, 0 AS src_port, '' AS dst, 0 AS dst_port, \
            '' AS protocol, '' AS detail, '' AS sensor, CAST(NULL AS BIGINT) AS connection_id LIMIT 0""";

    private static final String SUMMARY_COLUMNS = """
            SELECT '' AS "table", CAST(NULL AS TIMESTAMP) AS ts, CAST(NULL AS TIMESTAMP) AS end_ts LIMIT 0""";

    private EventSql() {}

    static String events(List<Table> tables, TimeRange range) {
        return "SELECT * FROM " + union(EVENT_COLUMNS, tables, range, EventSql::eventColumns)
                + "\nORDER BY ts, \"table\", src, src_port, dst, dst_port, protocol, detail, sensor, connection_id";
    }

    static String summary(List<Table> tables, TimeRange range) {
        return "SELECT \"table\", count(*) AS events, min(ts) AS first_seen, max(end_ts) AS last_seen FROM "
                + union(
                        SUMMARY_COLUMNS,
                        tables,
                        range,
                        table -> List.of(SqlText.literal(table.name()), "ts", end(table)))
                + "\nGROUP BY \"table\" ORDER BY first_seen, \"table\"";
    }

    private static String union(
            String header, List<Table> tables, TimeRange range, Function<Table, List<String>> columns) {
        return tables.stream()
                .map(table -> "\nUNION ALL SELECT " + String.join(", ", columns.apply(table)) + " FROM "
                        + SqlText.identifier(table.name()) + (Views.isNeverCut(table) ? overlapping(table, range) : ""))
                .collect(Collectors.joining("", "((" + header + ")", ") AS matches"));
    }

    private static String overlapping(Table table, TimeRange range) {
        return Stream.concat(
                        Stream.ofNullable(range.from())
                                .map(from -> " AND " + end(table) + " >= " + SqlText.literal(from)),
                        Stream.ofNullable(range.to()).map(to -> " AND ts < " + SqlText.literal(to)))
                .collect(Collectors.joining("", " WHERE true", ""));
    }

    private static String end(Table table) {
        return table.endTime().isPresent() ? "coalesce(" + Table.END_TIME_NAME + ", ts)" : "ts";
    }

    private static List<String> eventColumns(Table table) {
        List<Column> source = Stream.concat(
                        first(table, ColumnRole.SOURCE_ADDRESS).stream(), first(table, ColumnRole.SOURCE_NAME).stream())
                .toList();
        List<Column> destination =
                first(table, ColumnRole.DESTINATION_ADDRESS).or(() -> first(table, ColumnRole.OTHER_HOST)).stream()
                        .toList();
        List<Column> ports = table.columnsWith(ColumnRole.PORT);
        return List.of(
                Shape.partsOf(table).isPresent() ? Traffic.WHOLE_TS.name() : "ts",
                SqlText.literal(table.name()),
                coalesce(source),
                coalesce(ports.size() > 1 ? ports.subList(0, 1) : table.columnsWith(ColumnRole.SOURCE_PORT)),
                coalesce(destination),
                coalesce(ports.isEmpty() ? ports : ports.subList(ports.size() - 1, ports.size())),
                protocol(table),
                detail(
                        table,
                        Stream.concat(source.stream(), destination.stream()).toList()),
                Table.SENSOR.name(),
                coalesce(table.columnsWith(ColumnRole.CONNECTION_ID)));
    }

    private static String protocol(Table table) {
        String stored = coalesce(table.columnsWith(ColumnRole.IP_PROTOCOL));
        return table.defaultIpProtocol().isPresent()
                ? "protocol_name(coalesce(" + stored + ", "
                        + table.defaultIpProtocol().getAsInt() + "))"
                : stored.equals("NULL") ? stored : "protocol_name(" + stored + ")";
    }

    /** The table's details, and then any other column that a search can match, so that every row shows why it did. */
    private static String detail(Table table, List<Column> ends) {
        List<Column> details = table.columnsWith(ColumnRole.DETAIL);
        List<String> parts = new ArrayList<>();
        details.forEach(column -> parts.add(column.type() == ColumnType.TEXT ? name(column) : labelled(column)));
        ScopeFilters.searchableColumns(table).stream()
                .filter(column -> !details.contains(column) && !ends.contains(column))
                .forEach(column -> parts.add(labelled(column)));
        return parts.isEmpty() ? "NULL" : "nullif(concat_ws(' ', " + String.join(", ", parts) + "), '')";
    }

    private static String labelled(Column column) {
        return SqlText.literal(column.name() + "=") + " || CAST(" + name(column) + " AS STRING)";
    }

    private static String coalesce(List<Column> columns) {
        return switch (columns.size()) {
            case 0 -> "NULL";
            case 1 -> name(columns.get(0));
            default -> columns.stream().map(EventSql::name).collect(Collectors.joining(", ", "coalesce(", ")"));
        };
    }

    private static Optional<Column> first(Table table, ColumnRole role) {
        return table.columnsWith(role).stream().findFirst();
    }

    private static String name(Column column) {
        return SqlText.identifier(column.name());
    }
}
