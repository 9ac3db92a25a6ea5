package dev.tracevault.logs.format;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks for some text columns of the stored rows whose times lie between the two given ones, inclusive. */
public record LookBack(Table table, List<Column> columns, long firstMicros, long lastMicros) {
    /** One of those rows, for the format that asked. {@code values} has each column that is not NULL, by name. */
    public record StoredRow(LogFormat format, long micros, Map<String, String> values) implements Serializable {
        public @Nullable String get(Column column) {
            return values.get(column.name());
        }
    }
}
