package dev.tracevault.query.internal.duckdb;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Checks SQL from a user who may only read. It must be a single statement, because DuckDB executes all but the last of
 * several statements as soon as they are prepared.
 */
final class UntrustedSql {
    private static final Pattern EXPLAIN = Pattern.compile("^\\s*EXPLAIN\\s+(ANALYZE\\s+)?", Pattern.CASE_INSENSITIVE);

    /**
     * The table functions that are allowed. Some of the others reveal the machine's paths, or change how the database
     * logs.
     */
    private static final Set<String> TABLE_FUNCTIONS =
            Set.of("generate_series", "json_each", "json_tree", "range", "unnest");

    private UntrustedSql() {}

    static void check(Connection connection, String sql) throws SQLException {
        try (PreparedStatement parser = connection.prepareStatement("SELECT json_serialize_sql(?::VARCHAR)")) {
            parser.setString(1, EXPLAIN.matcher(sql).replaceFirst(""));
            try (ResultSet row = parser.executeQuery()) {
                row.next();
                PlanNode parsed = new PlanNode(JSON.std.anyFrom(row.getString(1)));
                if (parsed.get("error_type").text().equals("parser")) {
                    throw new TracevaultException(
                            "Parser Error: " + parsed.get("error_message").text());
                }
                if (parsed.get("statements").items().size() != 1) {
                    throw new TracevaultException(
                            "send one statement that reads: SELECT, WITH, DESCRIBE, SHOW, SUMMARIZE or EXPLAIN");
                }
                checkTableFunctions(parsed);
            }
        } catch (IOException tooDeepToParse) {
            throw new TracevaultException("the query is nested too deeply", tooDeepToParse);
        }
    }

    private static void checkTableFunctions(PlanNode node) {
        if (node.type().equals("TABLE_FUNCTION")
                && !TABLE_FUNCTIONS.contains(
                        node.get("function").get("function_name").text().toLowerCase(Locale.ROOT))) {
            throw new TracevaultException(
                    "the only table functions here are " + String.join(", ", new TreeSet<>(TABLE_FUNCTIONS)));
        }
        node.parts().forEach(UntrustedSql::checkTableFunctions);
    }
}
