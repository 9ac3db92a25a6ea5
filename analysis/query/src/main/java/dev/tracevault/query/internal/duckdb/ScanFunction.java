package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.view.View;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;

/**
 * The DuckDB table function behind every table's view. Its first column is {@code day}, because DuckDB asks for the
 * first column when it needs none, as for {@code count(*)}, and {@code day} is known without reading a file.
 */
final class ScanFunction implements DuckDBTableFunction<View, TableScan, ScanCursor> {
    static final String NAME = "vault_scan";

    private final Supplier<QueryScans> runningQuery;

    ScanFunction(Supplier<QueryScans> runningQuery) {
        this.runningQuery = runningQuery;
    }

    static String createViews(Collection<View> views) {
        return views.stream().map(view -> createView(view, false)).collect(Collectors.joining());
    }

    /** The same views, but the plan shows each scanned column under its {@link #label}. */
    static String createLabelledViews(Collection<View> views) {
        return views.stream().map(view -> createView(view, true)).collect(Collectors.joining());
    }

    static String label(View view, Column column) {
        return view.qualifiedName() + ":" + column.name();
    }

    /**
     * Returns the SQL that defines the view as this query. The definition lasts until the connection's transaction
     * ends.
     */
    static String declare(View view, String query) {
        String name = SqlText.identifier(view.shown().name());
        return view.schema().isEmpty()
                ? "CREATE OR REPLACE TEMP VIEW " + name + " AS " + query + ";"
                : "CREATE SCHEMA IF NOT EXISTS " + view.schema() + "; CREATE OR REPLACE VIEW " + view.schema() + "."
                        + name + " AS " + query + ";";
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
    public View bind(DuckDBTableFunctionBindInfo info) {
        QueryScans scans = runningQuery.get();
        View view = scans.view(info.getParameter(0).getString());
        info.addResultColumn(Scan.DAY.name(), DuckDBColumnType.DATE);
        for (Column column : view.shown().columns()) {
            info.addResultColumn(column.name(), VectorCopier.duckDbType(column.type()));
        }
        info.setCardinality(scans.files(view).stream().mapToLong(DataFile::rows).sum(), false);
        return view;
    }

    @Override
    public TableScan init(DuckDBTableFunctionInitInfo info) {
        View view = info.getBindData();
        List<Column> columns = LongStream.range(0, info.getColumnCount())
                .map(info::getColumnIndex)
                .mapToObj(
                        index -> index == 0 ? Scan.DAY : view.shown().columns().get((int) index - 1))
                .toList();
        TableScan scan = recordingFailure(() -> runningQuery.get().begin(view, columns));
        info.setMaxThreads(Math.max(1, scan.parts().size()));
        return scan;
    }

    @Override
    public ScanCursor localInit(DuckDBTableFunctionInitInfo info) {
        return new ScanCursor();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo info, DuckDBDataChunkWriter chunk) {
        ScanCursor cursor = info.getLocalInitData();
        return recordingFailure(() -> cursor.fill(info.getInitData(), chunk));
    }

    private <T> T recordingFailure(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            runningQuery.get().fail(e);
            throw e;
        }
    }

    private static String createView(View view, boolean isLabelled) {
        StringJoiner columns = new StringJoiner(", ");
        for (Column column : view.columns()) {
            String name = SqlText.identifier(column.name());
            String scanned = isLabelled ? SqlText.identifier(label(view, column)) : name;
            String value = column.type() == ColumnType.TIMESTAMP ? "make_timestamp(" + scanned + ")" : scanned;
            columns.add(value.equals(name) ? name : value + " AS " + name);
        }
        String labels = isLabelled
                ? Stream.concat(Stream.of(Scan.DAY), view.shown().columns().stream())
                        .map(column -> SqlText.identifier(label(view, column)))
                        .collect(Collectors.joining(", ", " labelled(", ")"))
                : "";
        return declare(
                view,
                "SELECT " + columns + " FROM " + NAME + "(" + SqlText.literal(view.qualifiedName()) + ")" + labels);
    }
}
