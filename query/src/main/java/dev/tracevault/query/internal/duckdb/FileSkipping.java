package dev.tracevault.query.internal.duckdb;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.Table;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.internal.DataFile;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the files that a query's conditions on {@code ts} and {@code day} rule out.
 *
 * <p>DuckDB tells a Java table function nothing of filters, so we read its optimised plan. The optimiser has moved each
 * condition as far down as is right for joins, limits and windows, and a filter with only projections between it and a
 * scan holds for every row that matters. A file is skipped only if it fails the filters of each scan of its table.
 *
 * <p>A plan with a Java function in it cannot be serialised. For planning, each table is a stand-in with the same
 * columns, made with {@code repeat_row}: the optimiser knows nothing of its values, and leaves filters above it.
 */
final class FileSkipping {
    private static final Pattern TIME_COLUMN = Pattern.compile("\\b(ts|day)\\b", Pattern.CASE_INSENSITIVE);
    private static final Pattern FILTER_CLAUSE = Pattern.compile("\\b(where|on|having)\\b", Pattern.CASE_INSENSITIVE);
    private static final String STAND_IN_MARK = "vault table ";

    private FileSkipping() {}

    /** Returns a test that is false only for files that cannot affect the query's result. */
    static Predicate<DataFile> plan(Connection connection, String sql, Map<Table, List<DataFile>> files)
            throws SQLException {
        if (!TIME_COLUMN.matcher(sql).find()
                || !FILTER_CLAUSE.matcher(sql).find()
                || files.values().stream().allMatch(ofTable -> ofTable.size() < 2)) {
            return file -> true;
        }
        DuckDb.execute(
                connection,
                files.keySet().stream().map(FileSkipping::createStandIn).collect(Collectors.joining()));
        // A query that cannot be planned has no plans here; running it will say what is wrong.
        List<PlanNode> plans = serialisePlans(connection, sql);
        Map<String, List<ScanFilter>> scansByTable = new HashMap<>();
        if (plans.size() == 1) {
            collectScans(plans.get(0), List.of(), scansByTable);
        }
        return file -> {
            List<ScanFilter> scans = scansByTable.get(file.table());
            return scans == null || scans.stream().anyMatch(scan -> scan.mayMatch(file));
        };
    }

    /** The stand-in's columns are a mark that names the table, {@code day}, and then the table's own. */
    private static String createStandIn(Table table) {
        StringJoiner values = new StringJoiner(", ")
                .add(SqlText.literal(STAND_IN_MARK + table.name()))
                .add("NULL::DATE");
        StringJoiner names = new StringJoiner(", ");
        for (Column column : table.columns()) {
            values.add("NULL::" + column.type().name());
            names.add(SqlText.identifier(column.name()));
        }
        return "CREATE TEMP VIEW " + SqlText.identifier(table.name()) + " AS SELECT " + names + ", day FROM repeat_row("
                + values + ", num_rows = 1000000000000) stand_in(\"vault table\", day, " + names + ");";
    }

    private static List<PlanNode> serialisePlans(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement =
                connection.prepareStatement("SELECT json_serialize_plan(?::VARCHAR, optimize := true)")) {
            statement.setString(1, sql);
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return new PlanNode(JSON.std.anyFrom(row.getString(1)))
                        .get("plans")
                        .items();
            }
        } catch (IOException tooDeepToParse) {
            return List.of();
        }
    }

    private static void collectScans(
            PlanNode operator, List<PlanNode> filtersAbove, Map<String, List<ScanFilter>> scansByTable) {
        String mark = operator.get("parameters").get(0).get("value").text();
        if (operator.type().equals("LOGICAL_GET") && mark.startsWith(STAND_IN_MARK)) {
            scansByTable
                    .computeIfAbsent(mark.substring(STAND_IN_MARK.length()), table -> new ArrayList<>())
                    .add(new ScanFilter(filtersAbove));
        }
        List<PlanNode> filters =
                switch (operator.type()) {
                    case "LOGICAL_FILTER" ->
                        Stream.concat(filtersAbove.stream(), Stream.of(operator))
                                .toList();
                    case "LOGICAL_PROJECTION" -> filtersAbove;
                    default -> List.of();
                };
        for (PlanNode child : operator.children()) {
            collectScans(child, filters, scansByTable);
        }
    }
}
