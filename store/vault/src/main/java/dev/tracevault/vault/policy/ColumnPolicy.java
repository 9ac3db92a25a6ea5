package dev.tracevault.vault.policy;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.KnownRows;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says which key encrypts each column, and what a reader without that key sees. The most specific rule wins:
 * {@code table.column}, then {@code table.*}, then {@code *.column}, and last the rule for the column's kind of
 * protection or key.
 *
 * @param keys the key's name for each rule, or {@link #CLEAR} for none. Without a rule, a column has the key that its
 *     declaration gives
 * @param masks the mask for each rule. The mask is NULL without a rule, and for a column that is not text
 */
public record ColumnPolicy(Map<String, String> keys, Map<String, Mask> masks) {
    public static final ColumnPolicy STANDARD = new ColumnPolicy(Map.of(), Map.of());

    static final String CLEAR = "none";

    /** No rule can encrypt these columns, because the log and the names of folders reveal their values anyway. */
    static final Set<String> ALWAYS_CLEAR = Set.of(Table.TS.name(), Table.END_TIME_NAME, "day");

    public static ColumnPolicy fromJson(JsonObject json) {
        JsonObject keys = json.object("keys");
        JsonObject masks = json.object("masks");
        return new ColumnPolicy(
                keys.fieldNames().stream().collect(Collectors.toMap(name -> name, keys::text)),
                masks.fieldNames().stream()
                        .collect(Collectors.toMap(name -> name, name -> masks.parsed(name, Mask::named))));
    }

    public Map<String, Object> toJson() {
        Map<String, String> maskNames = new TreeMap<>();
        masks.forEach((columns, mask) -> maskNames.put(columns, mask.toString()));
        return new TreeMap<>(Map.of("keys", new TreeMap<>(keys), "masks", maskNames));
    }

    /** The name of the key that encrypts a column; empty if the column is stored in clear. */
    public Optional<String> keyName(String table, Column column) {
        String kind = column.protection().keyName();
        if (!column.isEncrypted() && ALWAYS_CLEAR.contains(column.name())) {
            return Optional.empty();
        }
        return Optional.of(rule(keys, table, column, kind).orElse(column.isEncrypted() ? kind : CLEAR))
                .filter(key -> !key.equals(CLEAR))
                .or(() -> column.reveals().stream()
                        .flatMap(other -> keyName(table, other).stream())
                        .findFirst());
    }

    public Mask mask(String table, Column column) {
        return keyName(table, column)
                .filter(key -> column.type() == ColumnType.TEXT)
                .flatMap(key -> rule(masks, table, column, key))
                .orElse(Mask.NULLIFY);
    }

    /** The keys that a vault with this policy has, besides its signing key. */
    public List<String> keyNames() {
        Set<String> names = new LinkedHashSet<>(KeyNames.FOR_COLUMNS);
        names.addAll(new TreeSet<>(keys.values()));
        names.remove(CLEAR);
        if (hasPseudonyms()) {
            names.add(KeyNames.PSEUDONYMS);
        }
        return List.copyOf(names);
    }

    public boolean hasPseudonyms() {
        return masks.containsValue(Mask.PSEUDONYM);
    }

    static <T> Optional<T> rule(Map<String, T> rules, String table, Column column, String group) {
        String named = KnownRows.eventsName(table);
        return Stream.of(named + "." + column.name(), named + ".*", "*." + column.name(), group)
                .flatMap(name -> Stream.ofNullable(rules.get(name)))
                .findFirst();
    }
}
