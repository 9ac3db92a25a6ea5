package dev.tracevault.collector.jobs;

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
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query over the rows that have been committed since it last ran, and appends its result to a table. The commit
 * that appends also records how far it got, so each row is seen once, whenever it was sent and whatever crashes.
 */
public final class SavedQuery implements Consumer<Vault> {
    /** Flows that come late add more rows for their window, so sum them. */
    public static final String TOTALS =
            "SELECT bucket(ts, 300) AS ts, count(*) AS flows, sum(packets) AS packets, sum(bytes) AS bytes FROM flows GROUP BY 1";

    private static final int MAX_ROWS = 1_000_000;

    private final String table;
    private final String sql;
    private final int threads;

    private record Result(List<String> names, List<ColumnType> types, List<List<@Nullable Object>> rows) {}

    private SavedQuery(String table, String sql, int threads) {
        this.table = table;
        this.sql = sql;
        this.threads = threads;
    }

    /** Checks the query, so that a mistake stops the start. A new query begins with the next commit. */
    public static ScheduledJob prepare(Vault vault, String table, String sql, int threads) {
        Snapshot snapshot = vault.snapshot();
        if (!ReferenceTables.NAME.matcher(table).matches()
                || (snapshot.table(table).isPresent() && snapshot.seenBy(table).isEmpty())) {
            throw new TracevaultException("results cannot be kept as '" + table
                    + "': use lower-case letters, digits and _, and a name that no other table has");
        }
        SavedQuery query = new SavedQuery(table, sql, threads);
        if (!sql.equals(TOTALS)) {
            query.run(vault, snapshot.addedAfter(snapshot.version()));
        }
        if (snapshot.seenBy(table).isEmpty()) {
            query.accept(vault);
        }
        return new ScheduledJob("Keeping " + table, query);
    }

    @Override
    public void accept(Vault vault) {
        NewRows.take(vault, table, (transaction, unseen) -> append(transaction, run(vault, unseen)));
    }

    private Result run(Vault vault, Snapshot snapshot) {
        try (EmbeddedEngine engine = EmbeddedEngine.open(vault, threads);
                QueryResult result = engine.query(sql, snapshot, TimeRange.ALL)) {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            while (result.next()) {
                if (rows.size() == MAX_ROWS) {
                    throw new TracevaultException("a kept result may have at most " + MAX_ROWS + " rows for one roll");
                }
                rows.add(result.values());
            }
            return new Result(
                    result.columnNames().stream().map(SavedQuery::columnName).toList(),
                    result.columns().stream()
                            .map(column -> column.type().storedType())
                            .toList(),
                    rows);
        }
    }

    private void append(Transaction transaction, Result result) {
        if (!result.rows().isEmpty()) {
            Table shape = shapeFor(result, transaction.base().table(table));
            transaction.define(shape);
            RowWriter row = transaction.newSink().writer(shape);
            result.rows().forEach(values -> write(row, shape, result.names(), values));
        }
    }

    private static void write(RowWriter row, Table shape, List<String> names, List<@Nullable Object> values) {
        int time = names.indexOf(Table.TS.name());
        row.begin(Micros.of(time >= 0 && values.get(time) instanceof Instant stated ? stated : Instant.now()), 0);
        for (int index = 0; index < names.size(); index++) {
            if (index != time) {
                Cells.set(row, shape.column(names.get(index)).orElseThrow(), values.get(index));
            }
        }
        row.end();
    }

    /** A column keeps the type that it first had. */
    private Table shapeFor(Result result, Optional<Table> existing) {
        Map<String, ColumnType> types = new LinkedHashMap<>();
        existing.ifPresent(
                known -> ReferenceTables.ownColumns(known).forEach(column -> types.put(column.name(), column.type())));
        for (int index = 0; index < result.names().size(); index++) {
            types.putIfAbsent(result.names().get(index), result.types().get(index));
        }
        types.remove(Table.TS.name());
        return ReferenceTables.defineTimed(table, types);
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
