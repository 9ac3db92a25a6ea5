package dev.tracevault.model;

/** Passes every call on to another writer. */
public class ForwardingWriter implements RowWriter {
    protected RowWriter row;

    public ForwardingWriter(RowWriter row) {
        this.row = row;
    }

    /** Passes later calls on to this writer instead. */
    public void forwardTo(RowWriter other) {
        row = other;
    }

    @Override
    public void begin(long tsMicros, long sourceId) {
        row.begin(tsMicros, sourceId);
    }

    @Override
    public void setLong(Column column, long value) {
        row.setLong(column, value);
    }

    @Override
    public void setBoolean(Column column, boolean value) {
        row.setBoolean(column, value);
    }

    @Override
    public void setDouble(Column column, double value) {
        row.setDouble(column, value);
    }

    @Override
    public void setUtf8(Column column, byte[] bytes, int offset, int length) {
        row.setUtf8(column, bytes, offset, length);
    }

    @Override
    public void setAddress(Column column, boolean ipv6, long high, long low) {
        row.setAddress(column, ipv6, high, low);
    }

    @Override
    public void end() {
        row.end();
    }
}
