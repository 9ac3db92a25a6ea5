package dev.tracevault.query.internal.duckdb;

import dev.tracevault.query.internal.QueryResult;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB's rows as the few types that {@link QueryResult} promises. */
final class ResultRows {
    private final ResultSet rows;
    private final List<String> columnNames = new ArrayList<>();
    private final BitSet timestampColumns = new BitSet();

    ResultRows(ResultSet rows) throws SQLException {
        this.rows = rows;
        ResultSetMetaData columns = rows.getMetaData();
        for (int index = 0; index < columns.getColumnCount(); index++) {
            columnNames.add(columns.getColumnLabel(index + 1));
            timestampColumns.set(index, columns.getColumnType(index + 1) == Types.TIMESTAMP);
        }
    }

    List<String> columnNames() {
        return List.copyOf(columnNames);
    }

    boolean next() throws SQLException {
        return rows.next();
    }

    @Nullable
    Object value(int index) throws SQLException {
        int column = index + 1;
        if (timestampColumns.get(index)) {
            // A java.sql.Timestamp would be in the machine's own zone.
            LocalDateTime time = rows.getObject(column, LocalDateTime.class);
            return time == null ? null : time.toInstant(ZoneOffset.UTC);
        }
        Object value = rows.getObject(column);
        if (value == null
                || value instanceof String
                || value instanceof Long
                || value instanceof BigInteger
                || value instanceof BigDecimal
                || value instanceof Double
                || value instanceof Boolean
                || value instanceof LocalDate) {
            return value;
        }
        if (value instanceof Float single) {
            return Double.valueOf(single.toString());
        }
        if (value instanceof Number narrow) {
            return narrow.longValue();
        }
        return value instanceof OffsetDateTime time ? time.toInstant() : rows.getString(column);
    }
}
