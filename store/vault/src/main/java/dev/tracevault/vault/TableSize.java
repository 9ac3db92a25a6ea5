package dev.tracevault.vault;

import dev.tracevault.model.Micros;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's size and time span, according to the log. The times are null if the table is empty. */
public record TableSize(
        String table,
        long rows,
        int files,
        long bytes,
        @Nullable Instant first,
        @Nullable Instant last) {
    public static final List<String> FIELDS = List.of("table", "rows", "files", "bytes", "first", "last");

    public static TableSize of(Snapshot snapshot, Table table) {
        List<DataFile> files = snapshot.files(table);
        return new TableSize(
                table.name(),
                RewriteSummary.rowsOf(files),
                files.size(),
                RewriteSummary.bytesOf(files),
                files.stream()
                        .map(DataFile::minTsMicros)
                        .min(Long::compare)
                        .map(Micros::toInstant)
                        .orElse(null),
                files.stream()
                        .map(DataFile::maxEndMicros)
                        .max(Long::compare)
                        .map(Micros::toInstant)
                        .orElse(null));
    }

    /** The values, in the order of {@link #FIELDS}. */
    public List<@Nullable Object> values() {
        return Arrays.asList(table, rows, files, bytes, first, last);
    }

    public Map<String, @Nullable Object> toJson() {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        IntStream.range(0, FIELDS.size()).forEach(index -> json.put(FIELDS.get(index), values().get(index)));
        json.replaceAll((field, value) -> value instanceof Instant ? value.toString() : value);
        return json;
    }
}
