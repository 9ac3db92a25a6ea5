package dev.tracevault.query.internal.duckdb;

import dev.tracevault.query.internal.SqlText;
import java.nio.file.Path;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.StringJoiner;
import org.duckdb.DuckDBResultSetMetaData;

/** Builds the statement with which DuckDB writes a query's rows as Parquet. */
final class ParquetCopy {
    private ParquetCopy() {}

    static String statement(String query, ResultSetMetaData columns, Path file) throws SQLException {
        StringJoiner values = new StringJoiner(", ");
        for (int column = 1; column <= columns.getColumnCount(); column++) {
            values.add("#" + column + castFor(columns.getColumnTypeName(column)) + " AS "
                    + SqlText.identifier(columns.getColumnLabel(column)));
        }
        // Without USE_TMP_FILE false, DuckDB would replace the file by one that others can read.
        return "COPY (SELECT " + values + " FROM (\n" + query + "\n)) TO " + SqlText.literal(file.toString())
                + " (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)";
    }

    private static String castFor(String typeName) {
        return switch (DuckDBResultSetMetaData.TypeNameToType(typeName)) {
            // These are the types of sums, which DuckDB would write as doubles. The cast fails if one does not fit.
            case HUGEINT, UHUGEINT -> "::BIGINT";
            // This marks the times as UTC, where other programs would take them for local times.
            case TIMESTAMP -> "::TIMESTAMPTZ";
            default -> "";
        };
    }
}
