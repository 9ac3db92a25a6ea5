package dev.tracevault.cluster.internal.formats;

import dev.tracevault.model.Column;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Collects rows that hold only integers and IPv4 addresses, as arrays in which -1 is NULL. The arrays are reused. */
public final class NumberRows implements RowWriter {
    private final List<long[]> rows = new ArrayList<>();
    private final int width;
    private int size;

    public NumberRows(Table table) {
        width = table.columns().size();
    }

    public int size() {
        return size;
    }

    public long[] get(int index) {
        return rows.get(index);
    }

    public void clear() {
        size = 0;
    }

    @Override
    public void begin(long tsMicros, long sourceId) {
        if (size == rows.size()) {
            rows.add(new long[width]);
        }
        Arrays.fill(rows.get(size), -1);
        setLong(Table.TS, tsMicros);
    }

    @Override
    public void setLong(Column column, long value) {
        rows.get(size)[column.index()] = value;
    }

    @Override
    public void setAddress(Column column, boolean ipv6, long high, long low) {
        if (ipv6) {
            throw noNumber(column);
        }
        setLong(column, low);
    }

    @Override
    public void setBoolean(Column column, boolean value) {
        throw noNumber(column);
    }

    @Override
    public void setDouble(Column column, double value) {
        throw noNumber(column);
    }

    @Override
    public void setUtf8(Column column, byte[] bytes, int offset, int length) {
        throw noNumber(column);
    }

    @Override
    public void end() {
        size++;
    }

    private static IllegalArgumentException noNumber(Column column) {
        return new IllegalArgumentException("the value of " + column.name() + " is no integer");
    }
}
