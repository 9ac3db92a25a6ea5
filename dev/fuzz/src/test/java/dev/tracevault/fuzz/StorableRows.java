package dev.tracevault.fuzz;

import dev.tracevault.model.Column;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Auth;

/** Counts rows, and fails on a number that is negative or does not fit its column. */
final class StorableRows implements RowWriter {
    private long count;

    long count() {
        return count;
    }

    @Override
    public void begin(long tsMicros, long sourceId) {
        requireWithin("ts", tsMicros, MAX_MICROS);
    }

    @Override
    public void setLong(Column column, long value) {
        long max =
                switch (column.type()) {
                    case TIMESTAMP -> MAX_MICROS;
                    case INTEGER -> Integer.MAX_VALUE;
                    default -> Long.MAX_VALUE;
                };
        requireWithin(column.name(), value, max);
        if (column.equals(Auth.ATTEMPTS) && value == 0) {
            throw new AssertionError("a login row stands for no attempt");
        }
    }

    @Override
    public void setBoolean(Column column, boolean value) {}

    @Override
    public void setDouble(Column column, double value) {}

    @Override
    public void setUtf8(Column column, byte[] bytes, int offset, int length) {}

    @Override
    public void setAddress(Column column, boolean ipv6, long high, long low) {}

    @Override
    public void end() {
        count++;
    }

    private static void requireWithin(String column, long value, long max) {
        if (value < 0 || value > max) {
            throw new AssertionError(column + " cannot hold " + value);
        }
    }
}
