package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Declares the tables that users define: reference tables, and the results of saved queries. */
public final class ReferenceTables {
    /** A valid table name. It is in lower case because it also names a folder, and some file systems ignore case. */
    public static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,62}");

    /** The columns that every table has already, whose names a user's columns therefore cannot take. */
    public static final Set<String> RESERVED_COLUMNS =
            Set.of(Table.TS.name(), Table.SENSOR.name(), Table.SOURCE_ID.name(), "day");

    public static final Column TS = new Column(
            Table.TS.index(), Table.TS.name(), Table.TS.type(), Protection.NONE, "When the row was loaded, in UTC");

    private static final List<Column> COMMON =
            List.of(TS, Table.SENSOR.protectedAs(Protection.CONTENT), Table.SOURCE_ID.protectedAs(Protection.CONTENT));

    /** In a saved query's results: the date, in days since 1970, of the rows that the result was computed from. */
    public static final Column INPUT_DAY = new Column(
            COMMON.size(),
            "_input_day",
            ColumnType.INTEGER,
            Protection.NONE,
            "The day of the query's input",
            true,
            List.of());

    private ReferenceTables() {}

    /** A reference table with the user's columns, in the order of the map. */
    public static Table define(String name, Map<String, ColumnType> types) {
        return new Table(
                name,
                "A row of a reference table",
                TableKind.REFERENCE,
                columnsOf(name, List.of(), types),
                Optional.empty(),
                Map.of(),
                OptionalInt.empty());
    }

    /**
     * A table for a saved query's results. Its {@code ts} says when something happened, so its rows expire. Columns
     * called {@code end_ts} and {@code connection_id} mean what they do in the tables that the query read.
     */
    public static Table defineTimed(String name, Map<String, ColumnType> types) {
        List<Column> columns = columnsOf(name, List.of(INPUT_DAY), types);
        Optional<Column> endTime = named(columns, Table.END_TIME_NAME)
                .filter(column -> column.type() == ColumnType.TIMESTAMP)
                .findFirst();
        return new Table(
                name,
                "A result row of a query that the collector runs on new rows",
                TableKind.RESULTS,
                columns,
                endTime,
                Map.of(
                        ColumnRole.CONNECTION_ID,
                        named(columns, Connections.CONNECTION_ID.name()).toList()),
                OptionalInt.empty());
    }

    /** The columns that the user defined, without those that every table has. */
    public static List<Column> ownColumns(Table table) {
        return table.columns().stream()
                .skip(COMMON.size())
                .filter(column -> !column.isInternal())
                .toList();
    }

    private static List<Column> columnsOf(String name, List<Column> internal, Map<String, ColumnType> types) {
        if (!NAME.matcher(name).matches() || !Collections.disjoint(types.keySet(), RESERVED_COLUMNS)) {
            throw new IllegalArgumentException("not a reference table: " + name);
        }
        List<Column> columns = new ArrayList<>(COMMON);
        columns.addAll(internal);
        types.forEach((column, type) -> columns.add(new Column(columns.size(), column, type, Protection.CONTENT, "")));
        return columns;
    }

    private static Stream<Column> named(List<Column> columns, String name) {
        return columns.stream().filter(column -> column.name().equals(name));
    }
}
