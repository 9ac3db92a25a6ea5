package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.ColumnType;
import dev.tracevault.model.internal.Table;
import dev.tracevault.query.internal.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;

/**
 * The DuckDB table function behind every table's view. Its columns are {@code day} and then the table's own: DuckDB
 * asks for the first when it needs none, and {@code day} costs no reading.
 */
final class ScanFunction implements DuckDBTableFunction<Table, TableScan, ScanCursor> {
    private static final String NAME = "vault_scan";

    private final Supplier<QueryScans> runningQuery;

    ScanFunction(Supplier<QueryScans> runningQuery) {
        this.runningQuery = runningQuery;
    }

    static String createViews(Collection<Table> tables) {
        return tables.stream().map(ScanFunction::createView).collect(Collectors.joining());
    }

    void register(Connection connection) throws SQLException {
        try (DuckDBTableFunctionBuilder function = DuckDBFunctions.tableFunction()) {
            function.withName(NAME)
                    .withParameter(String.class)
                    .withProjectionPushdown()
                    .withFunction(this)
                    .register(connection);
        }
    }

    @Override
    public Table bind(DuckDBTableFunctionBindInfo info) {
        QueryScans scans = runningQuery.get();
        Table table = scans.table(info.getParameter(0).getString());
        info.addResultColumn("day", DuckDBColumnType.DATE);
        for (Column column : table.columns()) {
            info.addResultColumn(column.name(), VectorCopier.duckDbType(column.type()));
        }
        info.setCardinality(scans.rowCount(table), false);
        return table;
    }

    @Override
    public TableScan init(DuckDBTableFunctionInitInfo info) {
        Table table = info.getBindData();
        List<Optional<Column>> outputs = LongStream.range(0, info.getColumnCount())
                .map(info::getColumnIndex)
                .mapToObj(index -> index == 0
                        ? Optional.<Column>empty()
                        : Optional.of(table.columns().get((int) index - 1)))
                .toList();
        TableScan scan = keepingFailure(() -> new TableScan(runningQuery.get(), table, outputs));
        info.setMaxThreads(Math.max(1, scan.stripeCount()));
        return scan;
    }

    @Override
    public ScanCursor localInit(DuckDBTableFunctionInitInfo info) {
        return new ScanCursor();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) {
        ScanCursor cursor = info.getLocalInitData();
        return keepingFailure(() -> cursor.fill(info.getInitData(), chunk));
    }

    private <T> T keepingFailure(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            runningQuery.get().fail(e);
            throw e;
        }
    }

    private static String createView(Table table) {
        StringJoiner columns = new StringJoiner(", ");
        for (Column column : table.columns()) {
            String name = SqlText.identifier(column.name());
            columns.add(column.type() == ColumnType.TIMESTAMP ? "make_timestamp(" + name + ") AS " + name : name);
        }
        return "CREATE OR REPLACE TEMP VIEW " + SqlText.identifier(table.name()) + " AS SELECT " + columns
                + ", day FROM " + NAME + "(" + SqlText.literal(table.name()) + ");";
    }
}
