package dev.tracevault.server.internal.collect;

import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.RowSink;
import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.Table;
import java.util.HashMap;
import java.util.Map;

/** A sink for decoders that outlive a transaction: their writers stay the same, while the rows go to each roll's own. */
final class SwitchedSink implements RowSink {
    private final Map<String, Switched> writers = new HashMap<>();
    private RowSink target = RowSink.DISCARDING;

    void switchTo(RowSink next) {
        target = next;
        writers.values().forEach(writer -> writer.row = next.writer(writer.table));
    }

    @Override
    public RowWriter writer(Table table) {
        return writers.computeIfAbsent(table.name(), name -> new Switched(table, target.writer(table)));
    }

    private static final class Switched implements RowWriter {
        final Table table;
        RowWriter row;

        Switched(Table table, RowWriter row) {
            this.table = table;
            this.row = row;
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
}
