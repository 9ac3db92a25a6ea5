package dev.tracevault.vault.log;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.scope.Bounds;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The ranges in which rows have expired or been corrected. Those of one table, day and cause are merged under the
 * latest version, so the history grows with the days and not with the commits.
 */
final class ChangeHistory {
    static final ChangeHistory EMPTY = new ChangeHistory(Map.of());

    private record Key(String table, LocalDate day, ChangedRange.Cause cause) {}

    private record Latest(ChangedRange range, long version) {}

    private final Map<Key, Latest> latest;

    private ChangeHistory(Map<Key, Latest> latest) {
        this.latest = latest;
    }

    /** Parses a checkpoint's field {@code changed}. */
    static ChangeHistory in(JsonObject checkpoint) {
        Map<Key, Latest> latest = new LinkedHashMap<>();
        if (checkpoint.has("changed")) {
            checkpoint
                    .objects("changed")
                    .forEach(one -> add(latest, ChangedRange.fromJson(one), one.number("version")));
        }
        return new ChangeHistory(latest);
    }

    ChangeHistory after(List<LogEntry> entries) {
        if (entries.stream().allMatch(entry -> entry.change().changed().isEmpty())) {
            return this;
        }
        Map<Key, Latest> next = new LinkedHashMap<>(latest);
        entries.forEach(entry -> entry.change().changed().forEach(range -> add(next, range, entry.version())));
        return new ChangeHistory(next);
    }

    Stream<ChangedRange> since(long version) {
        return latest.values().stream().filter(one -> one.version() > version).map(Latest::range);
    }

    List<Map<String, Object>> toJson() {
        return latest.values().stream()
                .map(one -> {
                    Map<String, Object> json = one.range().toJson();
                    json.put("version", one.version());
                    return json;
                })
                .toList();
    }

    private static void add(Map<Key, Latest> latest, ChangedRange range, long version) {
        Key key = new Key(range.table(), range.day(), range.cause());
        Latest earlier = latest.get(key);
        Bounds span = earlier == null
                ? range.span()
                : range.span().with(earlier.range().span());
        latest.put(key, new Latest(new ChangedRange(range.table(), range.day(), span, range.cause()), version));
    }
}
