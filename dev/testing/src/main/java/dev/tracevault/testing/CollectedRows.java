package dev.tracevault.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.model.AddressText;
import dev.tracevault.model.Column;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps what decoders write, from any number of threads, as maps from column name to value. */
public final class CollectedRows {
    private final Map<String, List<Map<String, Object>>> rowsByTable = new ConcurrentHashMap<>();

    public RowSink newSink() {
        Map<Table, RowWriter> writers = new HashMap<>();
        return table -> writers.computeIfAbsent(table, Writer::new);
    }

    /** A table's rows in time order. Numbers and times are {@code Long}s; a NULL column is absent. */
    public List<Map<String, Object>> of(Table table) {
        return rowsByTable.getOrDefault(table.name(), List.of()).stream()
                .sorted(Comparator.comparing((Map<String, Object> row) -> (Long) requireNonNull(row.get("ts")))
                        .thenComparing(Object::toString))
                .toList();
    }

    /** The named columns of each row, in time order and joined by spaces, for compact assertions. */
    public List<String> select(Table table, String... columns) {
        if (!Stream.of(columns).allMatch(name -> table.column(name).isPresent())) {
            throw new AssertionError(table.name() + " lacks one of " + List.of(columns));
        }
        return of(table).stream()
                .map(row -> Stream.of(columns)
                        .map(name -> String.valueOf(row.get(name)))
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    public long sum(Table table, String column) {
        return select(table, column).stream()
                .filter(value -> !value.equals("null"))
                .mapToLong(Long::parseLong)
                .sum();
    }

    private final class Writer implements RowWriter {
        private final Table table;
        private Map<String, Object> row = new TreeMap<>();

        Writer(Table table) {
            this.table = table;
        }

        @Override
        public void begin(long tsMicros, long sourceId) {
            if (tsMicros < 0 || tsMicros > MAX_MICROS) {
                throw new AssertionError("a vault cannot store the time " + tsMicros);
            }
            row = new TreeMap<>(Map.of("ts", tsMicros, "source_id", sourceId));
        }

        @Override
        public void setLong(Column column, long value) {
            set(column, value);
        }

        @Override
        public void setBoolean(Column column, boolean value) {
            set(column, value);
        }

        @Override
        public void setDouble(Column column, double value) {
            set(column, value);
        }

        @Override
        public void setUtf8(Column column, byte[] bytes, int offset, int length) {
            set(column, new String(bytes, offset, length, UTF_8));
        }

        @Override
        public void setAddress(Column column, boolean ipv6, long high, long low) {
            set(column, AddressText.format(ipv6, high, low));
        }

        @Override
        public void end() {
            rowsByTable
                    .computeIfAbsent(table.name(), name -> Collections.synchronizedList(new ArrayList<>()))
                    .add(row);
        }

        private void set(Column column, Object value) {
            if (!table.columns().get(column.index()).equals(column)) {
                throw new AssertionError(column.name() + " is not a column of " + table.name());
            }
            row.put(column.name(), value);
        }
    }
}
