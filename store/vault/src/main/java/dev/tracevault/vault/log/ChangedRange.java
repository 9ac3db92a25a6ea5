package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.file.DataFile;
import java.time.LocalDate;
import java.util.Map;
import java.util.TreeMap;

/**
 * A time range in which a table's rows have changed. It never says which rows, or by what they were chosen.
 *
 * @param day the date of the rows' {@code ts}
 * @param span from the earliest start to the latest end of the rows
 */
public record ChangedRange(String table, LocalDate day, Bounds span, Cause cause) {
    /** Why the rows changed. */
    public enum Cause {
        ADDED,
        EXPIRED,
        /** They were forgotten, replaced, set aside or restored. */
        CORRECTED
    }

    public static ChangedRange of(DataFile file, Cause cause) {
        return new ChangedRange(file.table(), file.day(), file.span(), cause);
    }

    static ChangedRange fromJson(JsonObject json) {
        return new ChangedRange(
                json.text("table"),
                json.parsed("day", LocalDate::parse),
                new Bounds(json.number("firstMicros"), json.number("lastMicros")),
                json.parsed("cause", Cause::valueOf));
    }

    Map<String, Object> toJson() {
        return new TreeMap<>(Map.of(
                "table", table,
                "day", day.toString(),
                "firstMicros", span.first(),
                "lastMicros", span.last(),
                "cause", cause.name()));
    }
}
