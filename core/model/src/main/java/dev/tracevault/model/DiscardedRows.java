package dev.tracevault.model;

/** A row writer that discards every row. */
public class DiscardedRows implements RowWriter {
    @Override
    public void begin(long tsMicros, long sourceId) {}

    @Override
    public void setLong(Column column, long value) {}

    @Override
    public void setBoolean(Column column, boolean value) {}

    @Override
    public void setDouble(Column column, double value) {}

    @Override
    public void setUtf8(Column column, byte[] bytes, int offset, int length) {}

    @Override
    public void setAddress(Column column, boolean ipv6, long high, long low) {}

    @Override
    public void end() {}
}
