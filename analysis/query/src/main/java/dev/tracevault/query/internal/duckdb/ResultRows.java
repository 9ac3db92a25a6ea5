package dev.tracevault.query.internal.duckdb;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ResultType;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBResultSetMetaData;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB's rows, and converts each of its many types to a {@link ResultType}. */
final class ResultRows {
    private final ResultSet rows;
    private final List<ResultColumn> columns;
    private final DuckDBColumnType[] duckDbTypes;

    ResultRows(ResultSet rows) throws SQLException {
        this.rows = rows;
        ResultSetMetaData metadata = rows.getMetaData();
        this.duckDbTypes = new DuckDBColumnType[metadata.getColumnCount()];
        List<ResultColumn> described = new ArrayList<>();
        for (int index = 0; index < duckDbTypes.length; index++) {
            duckDbTypes[index] = DuckDBResultSetMetaData.TypeNameToType(metadata.getColumnTypeName(index + 1));
            described.add(new ResultColumn(metadata.getColumnLabel(index + 1), resultType(duckDbTypes[index])));
        }
        this.columns = List.copyOf(described);
    }

    List<ResultColumn> columns() {
        return columns;
    }

    boolean next() throws SQLException {
        return rows.next();
    }

    @Nullable
    Object value(int index) throws SQLException {
        int column = index + 1;
        return switch (duckDbTypes[index]) {
            case TINYINT, SMALLINT, INTEGER, UTINYINT, USMALLINT ->
                rows.getObject(column) instanceof Number narrow ? narrow.longValue() : null;
            // Widening through its text keeps 0.1 from becoming 0.10000000149011612.
            case FLOAT -> rows.getObject(column) instanceof Float single ? Double.valueOf(single.toString()) : null;
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS -> {
                // A java.sql.Timestamp would be in the machine's own zone.
                LocalDateTime time = rows.getObject(column, LocalDateTime.class);
                yield time == null ? null : time.toInstant(ZoneOffset.UTC);
            }
            case TIMESTAMP_WITH_TIME_ZONE ->
                rows.getObject(column) instanceof OffsetDateTime time ? time.toInstant() : null;
            default -> columns.get(index).type() == ResultType.TEXT ? rows.getString(column) : rows.getObject(column);
        };
    }

    private static ResultType resultType(DuckDBColumnType type) {
        return switch (type) {
            case BOOLEAN -> ResultType.BOOLEAN;
            case TINYINT, SMALLINT, INTEGER, BIGINT, HUGEINT, UTINYINT, USMALLINT, UINTEGER, UBIGINT, UHUGEINT ->
                ResultType.INTEGER;
            case DECIMAL -> ResultType.DECIMAL;
            case FLOAT, DOUBLE -> ResultType.DOUBLE;
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS, TIMESTAMP_WITH_TIME_ZONE -> ResultType.TIMESTAMP;
            case DATE -> ResultType.DATE;
            default -> ResultType.TEXT;
        };
    }
}
