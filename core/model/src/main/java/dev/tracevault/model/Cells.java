package dev.tracevault.model;

import java.math.BigInteger;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Writes Java objects, such as the values of a query's result, into a row's columns. */
public final class Cells {
    private Cells() {}

    public static void set(RowWriter row, Column column, @Nullable Object value) {
        if (value == null) {
            return;
        }
        switch (column.type()) {
            case BOOLEAN -> row.setBoolean(column, (Boolean) value);
            case INTEGER, BIGINT ->
                row.setLong(
                        column,
                        value instanceof BigInteger large ? large.longValueExact() : ((Number) value).longValue());
            case DOUBLE -> row.setDouble(column, ((Number) value).doubleValue());
            case TIMESTAMP ->
                row.setLong(column, value instanceof Instant time ? Micros.of(time) : ((Number) value).longValue());
            case TEXT -> row.setText(column, value.toString());
        }
    }
}
