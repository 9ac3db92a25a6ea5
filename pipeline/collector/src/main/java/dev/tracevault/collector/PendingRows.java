package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.PendingRow;
import dev.tracevault.model.Cells;
import dev.tracevault.model.Column;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Tables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps rows as saved state, each a JSON object of its columns by name, to be written if the collector dies. */
final class PendingRows implements RowSink {
    private final List<SpoolRecord> records = new ArrayList<>();

    static void replay(PendingRow record, RowSink sink) {
        Table table = Tables.ALL.stream()
                .filter(known -> known.name().equals(record.table()))
                .findFirst()
                .orElseThrow();
        RowWriter row = sink.writer(table);
        row.begin(record.micros(), record.sourceId());
        try {
            JSON.std
                    .mapFrom(record.json())
                    .forEach((name, value) -> Cells.set(row, table.column(name).orElseThrow(), value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        row.end();
    }

    List<SpoolRecord> records() {
        return records;
    }

    @Override
    public RowWriter writer(Table table) {
        return new RowWriter() {
            private final Map<String, Object> cells = new HashMap<>();
            private long micros;
            private long source;

            @Override
            public void begin(long tsMicros, long sourceId) {
                micros = tsMicros;
                source = sourceId;
                cells.clear();
            }

            @Override
            public void setLong(Column column, long value) {
                cells.put(column.name(), value);
            }

            @Override
            public void setBoolean(Column column, boolean value) {
                cells.put(column.name(), value);
            }

            @Override
            public void setDouble(Column column, double value) {
                cells.put(column.name(), value);
            }

            @Override
            public void setUtf8(Column column, byte[] bytes, int offset, int length) {
                cells.put(column.name(), new String(bytes, offset, length, UTF_8));
            }

            @Override
            public void setAddress(Column column, boolean ipv6, long high, long low) {
                cells.put(column.name(), new IpAddress(ipv6, high, low).toString());
            }

            @Override
            public void end() {
                try {
                    records.add(new PendingRow(table.name(), micros, source, JSON.std.asString(cells)));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }
}
