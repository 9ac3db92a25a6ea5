package dev.tracevault.query.internal.duckdb;

import dev.tracevault.query.internal.SqlText;
import java.nio.file.Path;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.StringJoiner;

/** Builds the statement with which DuckDB writes a query's rows as Parquet. */
final class ParquetCopy {
    private ParquetCopy() {}

    static String statement(String query, ResultSetMetaData columns, Path file) throws SQLException {
        StringJoiner values = new StringJoiner(", ");
        for (int column = 1; column <= columns.getColumnCount(); column++) {
            values.add(converted("#" + column, columns.getColumnTypeName(column)) + " AS "
                    + SqlText.identifier(columns.getColumnLabel(column)));
        }
        // Without USE_TMP_FILE false, DuckDB would replace the file by one that others can read.
        return "COPY (SELECT " + values + " FROM (\n" + query + "\n)) TO " + SqlText.literal(file.toString())
                + " (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)";
    }

    private static String converted(String value, String typeName) {
        String itemType = typeName.replace("[]", "");
        String lists = "[]".repeat((typeName.length() - itemType.length()) / 2);
        return switch (itemType) {
            // These are the types of sums, which DuckDB would write as doubles. The cast fails if one does not fit.
            case "HUGEINT", "UHUGEINT" -> value + "::BIGINT" + lists;
            // This marks the times as UTC, where other programs would take them for local times.
            case "TIMESTAMP" -> value + "::TIMESTAMPTZ" + lists;
            // Parquet's interval drops microseconds, and pyarrow reads it as bytes, so this writes seconds.
            case "INTERVAL" -> lists.isEmpty() ? "epoch(" + value + ")" : value;
            default -> value;
        };
    }
}
