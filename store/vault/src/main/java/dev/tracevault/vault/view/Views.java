package dev.tracevault.vault.view;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Evidence;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.overlap.Counting;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.scan.Shape;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names that SQL can read from, in one snapshot and under one scope. See docs/reference/sql.md. */
public final class Views {
    /** Has {@code traffic} even where a user's table has taken that name, and its variants for each observer. */
    private static final String BUILTIN = "builtin";

    /** Has the tables within the time range, but without the filters. */
    private static final String UNFILTERED = "unfiltered";

    /** Has the tables with all of their rows. */
    private static final String WHOLE = "whole";

    /** Other tables' rows refer to these, so joins would break if a scope left any out. */
    private static final Set<String> LOOKUP_TABLES = Set.of(Sources.TABLE.name(), Evidence.TABLE.name());

    private static final Pattern QUALIFIED_NAME =
            Pattern.compile("(?i)\\b(" + String.join("|", BUILTIN, UNFILTERED, WHOLE) + ")\"?\\s*\\.\\s*\"?(\\w+)");
    private static final Pattern SOURCE_OF_ROWS = Pattern.compile("(?i)\\b(?:FROM|JOIN)\\s+\"?(?:(\\w+)\\.)?(\\w+)");

    private final List<Table> stored;
    private final QueryScope scope;

    public Views(List<Table> stored, QueryScope scope) {
        this.stored = stored;
        this.scope = scope;
    }

    /** The plain names and their columns. */
    public static List<Table> shownFor(Snapshot snapshot) {
        return new Views(snapshot.tables(), QueryScope.of(TimeRange.ALL))
                .plain().stream().map(View::shown).toList();
    }

    /** The key that encrypts what a column of a plain name shows. */
    public static Optional<String> keyName(ColumnPolicy policy, Table shown, Column column) {
        return policy.keyName(shown.equals(Traffic.TABLE) ? Flows.TABLE.name() : shown.name(), column);
    }

    /** Whether every time range leaves the table whole. */
    public static boolean isNeverCut(Table table) {
        return table.isReference() || LOOKUP_TABLES.contains(table.name());
    }

    /** Whether some SQL of our own reads a table to whose rows this filter can be applied. */
    public static boolean canApply(Field field, String sql) {
        return filteredTables(sql).anyMatch(table -> ScopeFilters.applies(field, table));
    }

    /** Whether it can be applied to all the tables that some SQL of our own reads. */
    public static boolean canApplyToAll(Field field, String sql) {
        return filteredTables(sql).allMatch(table -> ScopeFilters.applies(field, table));
    }

    private static Stream<Table> filteredTables(String sql) {
        Views builtIn = new Views(Tables.ALL, QueryScope.of(TimeRange.ALL));
        return SOURCE_OF_ROWS
                .matcher(sql)
                .results()
                .flatMap(source ->
                        builtIn.find(Objects.requireNonNullElse(source.group(1), ""), source.group(2)).stream())
                .filter(view -> List.of("", BUILTIN).contains(view.schema()))
                .map(View::stored);
    }

    public List<View> plain() {
        return Stream.concat(stored.stream().map(Table::name), Stream.of(Traffic.TABLE.name()))
                .distinct()
                .flatMap(name -> find("", name).stream())
                .toList();
    }

    /** The views in a schema that some SQL may use. There are too many to declare them all. */
    public List<View> qualifiedIn(String sql) {
        return QUALIFIED_NAME
                .matcher(sql)
                .results()
                .map(name -> List.of(
                        name.group(1).toLowerCase(Locale.ROOT), name.group(2).toLowerCase(Locale.ROOT)))
                .distinct()
                .flatMap(name -> find(name.get(0), name.get(1)).stream())
                .toList();
    }

    /** Every view whose name some SQL has anywhere, so at least those that it reads. */
    public List<View> mentionedIn(String sql) {
        return Stream.concat(
                        plain().stream().filter(view -> Pattern.compile(
                                        "(?i)\\b" + view.shown().name() + "\\b")
                                .matcher(sql)
                                .find()),
                        qualifiedIn(sql).stream())
                .toList();
    }

    /** The schema is empty for a plain name. */
    public Optional<View> find(String anySchema, String anyName) {
        String schema = anySchema.toLowerCase(Locale.ROOT);
        String name = anyName.toLowerCase(Locale.ROOT);
        if (!List.of("", BUILTIN, UNFILTERED, WHOLE).contains(schema)) {
            return Optional.empty();
        }
        Scope chosen = schema.equals(WHOLE) ? Scope.ALL : scope.scope().keeping(field -> !schema.equals(UNFILTERED));
        return stored.stream()
                .filter(table -> table.name().equals(name) && !schema.equals(BUILTIN))
                .findFirst()
                .map(table -> ofTable(schema, table, chosen))
                .or(() -> Stream.of(Counting.values())
                        .filter(counting ->
                                counting.viewName().equals(name) && (counting == Counting.ONCE || !schema.isEmpty()))
                        .findFirst()
                        .map(counting -> new View(
                                schema,
                                new Table(name, Traffic.TABLE.description(), Traffic.TABLE.columns(), false),
                                Flows.TABLE,
                                Shape.TRAFFIC,
                                counting,
                                chosen,
                                windowIn(schema))));
    }

    private View ofTable(String schema, Table table, Scope chosen) {
        Table shown = table.withoutInternalColumns();
        if (isNeverCut(table)) {
            Scope whole = chosen.withRange(TimeRange.ALL).keeping(field -> ScopeFilters.applies(field, table));
            return new View(schema, shown, table, Shape.STORED, Counting.ONCE, whole, 0);
        }
        boolean isFlows = table.name().equals(Flows.TABLE.name());
        if (scope.takesShares() && (isFlows || table.name().equals(Connections.TABLE.name()))) {
            List<Column> columns = Stream.concat(shown.columns().stream(), Stream.of(Traffic.WHOLE_TS))
                    .toList();
            return new View(
                    schema,
                    new Table(table.name(), table.description(), columns, false),
                    table,
                    isFlows ? Shape.FLOW_PARTS : Shape.CONNECTION_PARTS,
                    Counting.ONCE,
                    chosen,
                    windowIn(schema));
        }
        return new View(schema, shown, table, Shape.STORED, Counting.ONCE, chosen, 0);
    }

    private long windowIn(String schema) {
        return schema.equals(WHOLE) ? 0 : scope.windowMicros();
    }
}
