package dev.tracevault.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import java.util.IdentityHashMap;

/** Refuses rows that a vault could not store, and sums up the rest in a way that ignores their order. */
final class RowDigest implements RowSink {
    private final IdentityHashMap<Table, Writer> writers = new IdentityHashMap<>();
    private long checksum;

    static void check(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("expected that " + claim);
        }
    }

    @Override
    public RowWriter writer(Table table) {
        return writers.computeIfAbsent(table, Writer::new);
    }

    long checksum() {
        return checksum;
    }

    long rows(Table table) {
        return writers.computeIfAbsent(table, Writer::new).rows;
    }

    long sum(Table table, Column column) {
        return writers.computeIfAbsent(table, Writer::new).sums[column.index()];
    }

    private final class Writer implements RowWriter {
        private final long[] sums;
        private long rows;
        private long row;
        private boolean open;

        Writer(Table table) {
            sums = new long[table.columns().size()];
        }

        @Override
        public void begin(long tsMicros, long sourceId) {
            check(!open, "a row ends before the next begins");
            check(tsMicros >= 0 && tsMicros <= MAX_MICROS, "a row's time can be stored");
            open = true;
            row = tsMicros;
        }

        @Override
        public void setLong(Column column, long value) {
            if (value < 0 || (column.type() == ColumnType.INTEGER && value > Integer.MAX_VALUE)) {
                throw new AssertionError(column.name() + " cannot be " + value);
            }
            sums[column.index()] += value;
            add(column, value);
        }

        @Override
        public void setBoolean(Column column, boolean value) {
            add(column, value ? 1 : 0);
        }

        @Override
        public void setDouble(Column column, double value) {
            check(Double.isFinite(value), "a number is finite");
            add(column, Double.doubleToLongBits(value));
        }

        @Override
        public void setUtf8(Column column, byte[] bytes, int offset, int length) {
            add(column, new String(bytes, offset, length, UTF_8).hashCode());
        }

        @Override
        public void setAddress(Column column, boolean ipv6, long high, long low) {
            add(column, Hashes.mix(high) + low);
        }

        @Override
        public void end() {
            open = false;
            rows++;
            checksum += Hashes.mix(row);
        }

        private void add(Column column, long value) {
            row = Hashes.mix(row + column.index()) + value;
        }
    }
}
