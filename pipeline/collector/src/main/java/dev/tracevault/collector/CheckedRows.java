package dev.tracevault.collector;

import dev.tracevault.model.Column;
import dev.tracevault.model.ForwardingWriter;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Table;
import java.util.Objects;

/** Stores nothing, but refuses the rows that the vault would. */
final class CheckedRows extends ForwardingWriter {
    CheckedRows(Table table) {
        super(RowSink.DISCARDING.writer(table));
    }

    @Override
    public void begin(long tsMicros, long sourceId) {
        Objects.checkIndex(tsMicros, MAX_MICROS + 1);
    }

    @Override
    public void setUtf8(Column column, byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
    }
}
