package dev.tracevault.vault.policy;

import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.model.tables.Tables;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Builds a column policy from the rules that a user typed. A typing mistake could leave data in clear, so a rule that
 * can match nothing throws {@link IllegalArgumentException}.
 */
public final class PolicyBuilder {
    private final ColumnPolicy base;
    private final List<Table> tables;
    private final Map<String, String> keys = new TreeMap<>();
    private final Map<String, Mask> masks = new TreeMap<>();
    private final Set<String> unknownTables = new TreeSet<>();

    /** Starts from the standard policy, for a new vault. */
    public PolicyBuilder() {
        this(ColumnPolicy.STANDARD, Tables.ALL);
    }

    /** Starts from the policy and tables of an existing vault. */
    public PolicyBuilder(ColumnPolicy base, List<Table> tables) {
        this.base = base;
        this.tables = tables;
    }

    public PolicyBuilder encrypt(String columns, String key) {
        if (!KeyNames.FORM.matcher(key).matches() || KeyNames.SPECIAL.contains(key) || key.equals(ColumnPolicy.CLEAR)) {
            throw new IllegalArgumentException(
                    "'" + key + "' cannot name a column key; use lower-case letters, digits and _, and none of "
                            + String.join(", ", KeyNames.SPECIAL) + " or " + ColumnPolicy.CLEAR);
        }
        put(keys, selector(columns, KeyNames.FOR_COLUMNS), key);
        return this;
    }

    public PolicyBuilder clear(String columns) {
        put(keys, selector(columns, KeyNames.FOR_COLUMNS), ColumnPolicy.CLEAR);
        return this;
    }

    /** Adds a rule for a mask. Call it after all calls to {@link #encrypt} and {@link #clear}. */
    public PolicyBuilder mask(String columnsOrKey, Mask mask) {
        Map<String, String> allKeys = over(base.keys(), keys);
        ColumnPolicy keysOnly = new ColumnPolicy(allKeys, Map.of());
        String selector = selector(columnsOrKey, keysOnly.keyNames());
        List<Map.Entry<String, Column>> matches = columnsNamedBy(selector);
        List<Column> encrypted = matches.stream()
                .filter(match ->
                        keysOnly.keyName(match.getKey(), match.getValue()).isPresent())
                .map(Map.Entry::getValue)
                .toList();
        if ((!matches.isEmpty() && encrypted.isEmpty())
                || (allKeys.containsKey(selector) && !selector.contains(".") && !allKeys.containsValue(selector))) {
            throw new IllegalArgumentException(
                    columnsOrKey + " would be stored in clear or under another key, so its mask would never be seen");
        }
        if (mask == Mask.PSEUDONYM
                && !matches.isEmpty()
                && encrypted.stream().noneMatch(column -> column.type() == ColumnType.TEXT)) {
            throw new IllegalArgumentException(columnsOrKey + " is not text, and only text has pseudonyms");
        }
        put(masks, selector, mask);
        return this;
    }

    /** The tables that rules name but the vault lacks. They are either future reference tables or typing mistakes. */
    public Set<String> unknownTables() {
        return unknownTables;
    }

    public ColumnPolicy build() {
        return new ColumnPolicy(over(base.keys(), keys), over(base.masks(), masks));
    }

    /** Merges old and new rules. A new rule wins for every column that it names, even over a more specific old rule. */
    private <T> Map<String, T> over(Map<String, T> old, Map<String, T> added) {
        Map<String, T> rules = new TreeMap<>(old);
        rules.putAll(added);
        for (Table table : tables) {
            for (Column column : table.columns()) {
                Optional<T> wanted = ColumnPolicy.rule(added, table.name(), column, "");
                if (wanted.isPresent() && !wanted.equals(ColumnPolicy.rule(rules, table.name(), column, ""))) {
                    rules.put(table.name() + "." + column.name(), wanted.get());
                }
            }
        }
        return Map.copyOf(rules);
    }

    private String selector(String typed, List<String> groups) {
        String name = typed.toLowerCase(Locale.ROOT);
        if (groups.contains(name)) {
            return name;
        }
        String[] parts = (name.contains(".") ? name : "*." + name).split("\\.", 2);
        String selector = parts[0] + "." + parts[1];
        if (ColumnPolicy.ALWAYS_CLEAR.contains(parts[1])) {
            throw new IllegalArgumentException(typed + " is always in clear: the log and the folders show the times");
        }
        if (ReferenceTables.NAME.matcher(parts[0]).matches()
                && !parts[1].isEmpty()
                && tables.stream().noneMatch(table -> table.name().equals(parts[0]))) {
            unknownTables.add(parts[0]);
        } else if (selector.equals("*.*") || columnsNamedBy(selector).isEmpty()) {
            throw new IllegalArgumentException("'" + typed
                    + "' names no column; use COLUMN, TABLE.COLUMN, TABLE.* or one of " + String.join(", ", groups));
        }
        return selector;
    }

    private List<Map.Entry<String, Column>> columnsNamedBy(String selector) {
        return tables.stream()
                .flatMap(table -> table.columns().stream()
                        .filter(column -> List.of(
                                        table.name() + "." + column.name(), table.name() + ".*", "*." + column.name())
                                .contains(selector))
                        .map(column -> Map.entry(table.name(), column)))
                .toList();
    }

    private static <T> void put(Map<String, T> rules, String selector, T value) {
        T earlier = rules.put(selector, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new IllegalArgumentException(selector + " has two rules: " + earlier + " and " + value);
        }
    }
}
