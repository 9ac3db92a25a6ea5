package dev.tracevault.query.internal.derived;

import dev.tracevault.model.Cells;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.log.Snapshot;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds a kept query's results to its table, within one transaction. */
final class KeptTable {
    private static final int MAX_ROWS = 1_000_000;

    /** The rows of one run. */
    record Result(List<String> names, List<ColumnType> types, List<List<@Nullable Object>> rows) {}

    private final Transaction transaction;
    private final String name;
    private @Nullable Table shape;
    private @Nullable RowWriter writer;

    KeptTable(Transaction transaction, String name) {
        this.transaction = transaction;
        this.name = name;
    }

    static Result run(EmbeddedEngine engine, String sql, Snapshot snapshot) {
        try (QueryResult result = engine.query(sql, snapshot, TimeRange.ALL)) {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            while (result.next()) {
                if (rows.size() == MAX_ROWS) {
                    throw new TracevaultException("a kept result may have at most " + MAX_ROWS + " rows for one roll");
                }
                rows.add(result.values());
            }
            return new Result(
                    result.columnNames().stream().map(KeptTable::columnName).toList(),
                    result.columns().stream()
                            .map(column -> column.type().storedType())
                            .toList(),
                    rows);
        }
    }

    /** {@code runTime} becomes the {@code ts} of the rows that have none. */
    void write(Result result, LocalDate inputDay, Instant runTime) {
        if (result.rows().isEmpty()) {
            return;
        }
        if (shape == null || writer == null) {
            shape = defineFor(result);
            writer = transaction.newSink(null).writer(shape);
        }
        int time = result.names().indexOf(Table.TS.name());
        for (List<@Nullable Object> values : result.rows()) {
            writer.begin(Micros.of(time >= 0 && values.get(time) instanceof Instant stated ? stated : runTime), 0);
            writer.setLong(ReferenceTables.INPUT_DAY, inputDay.toEpochDay());
            for (int index = 0; index < values.size(); index++) {
                if (index != time) {
                    Cells.set(writer, shape.column(result.names().get(index)).orElseThrow(), values.get(index));
                }
            }
            writer.end();
        }
    }

    /** A column keeps the type that it first had. */
    private Table defineFor(Result result) {
        Optional<Table> existing =
                Optional.ofNullable(transaction.base().userTables.get(name));
        Map<String, ColumnType> types = new LinkedHashMap<>();
        existing.ifPresent(
                known -> ReferenceTables.ownColumns(known).forEach(column -> types.put(column.name(), column.type())));
        for (int index = 0; index < result.names().size(); index++) {
            types.putIfAbsent(result.names().get(index), result.types().get(index));
        }
        types.remove(Table.TS.name());
        Table table = ReferenceTables.defineTimed(name, types);
        if (!existing.equals(Optional.of(table))) {
            transaction.define(table);
        }
        return table;
    }

    /** A name that the query did not choose may quote a protected value, and columns' names are stored in clear. */
    private static String columnName(String name) {
        if (!ReferenceTables.NAME.matcher(name).matches()) {
            throw new TracevaultException(
                    "a kept result's columns need plain lower-case names; name " + name + " with AS");
        }
        return ReferenceTables.RESERVED_COLUMNS.contains(name) && !name.equals(Table.TS.name()) ? name + "_" : name;
    }
}
