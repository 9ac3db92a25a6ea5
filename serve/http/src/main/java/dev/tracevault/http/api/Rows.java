package dev.tracevault.http.api;

import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.ReportQuery;
import dev.tracevault.query.internal.text.CsvWriter;
import dev.tracevault.query.internal.text.JsonColumns;
import dev.tracevault.vault.view.MissingRows;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query's result, up to the limits. */
record Rows(
        List<ResultColumn> columns,
        List<List<@Nullable Object>> values,
        boolean isTruncated,
        List<String> notes,
        int bytes) {
    /**
     * The limit is a small part of the heap, because four results may be built at once, each takes many times this size
     * as objects and then as text, and a collector may share the heap.
     */
    private static final long MAX_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 64);

    private static final int CELL_BYTES = 24;

    static Rows read(Engine engine, String sql, TimeRange range, int maxRows) {
        try (QueryResult result = engine.query(sql, range)) {
            return read(result, maxRows);
        }
    }

    static Rows read(Engine engine, ReportQuery report, int maxRows) {
        try (QueryResult result = report.run(engine)) {
            return read(result, maxRows);
        }
    }

    /**
     * Also reads the rows beyond the limits, because the list of sites that answered arrives only after the last row.
     */
    static Rows readFederated(Engine engine, String sql, TimeRange range, int maxRows) {
        try (QueryResult result = engine.query(sql, range)) {
            Rows rows = read(result, maxRows);
            while (result.next()) {
                // Discard the row.
            }
            return rows;
        }
    }

    private static Rows read(QueryResult result, int maxRows) {
        List<ResultColumn> columns = result.columns();
        List<List<@Nullable Object>> values = new ArrayList<>();
        long bytes = 0;
        while (result.next()) {
            List<@Nullable Object> row = result.values();
            bytes += row.stream()
                    .mapToLong(value -> CELL_BYTES + (value instanceof String text ? text.length() : 0))
                    .sum();
            if (values.size() == maxRows || bytes > MAX_BYTES) {
                return new Rows(columns, values, true, result.notes(), (int) Math.min(bytes, MAX_BYTES));
            }
            values.add(row);
        }
        return new Rows(columns, values, result.isTruncated(), result.notes(), (int) bytes);
    }

    Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("columns", ResultColumn.names(columns));
        json.put("rows", jsonRows());
        json.put("truncated", isTruncated);
        if (!notes.isEmpty()) {
            json.put("notes", notes);
        }
        if (MissingRows.isPartial(notes)) {
            json.put("partial", true);
        }
        return json;
    }

    String toCsv() throws IOException {
        StringWriter text = new StringWriter();
        CsvWriter csv = new CsvWriter(text, ResultColumn.names(columns), UnaryOperator.identity());
        for (List<@Nullable Object> row : values) {
            csv.row(row);
        }
        csv.finish();
        return text.toString();
    }

    /** The values of the column {@code connection_id}, if there is one. */
    List<Long> connectionIds() {
        int column = ResultColumn.names(columns).indexOf(Connections.CONNECTION_ID.name());
        return column < 0
                ? List.of()
                : values.stream()
                        .map(row -> row.get(column))
                        .filter(Long.class::isInstance)
                        .map(Long.class::cast)
                        .distinct()
                        .toList();
    }

    private List<List<@Nullable Object>> jsonRows() {
        JsonColumns types = new JsonColumns(columns);
        values.forEach(types::inspect);
        return values.stream()
                .map(row -> IntStream.range(0, row.size())
                        .<@Nullable Object>mapToObj(column -> types.jsonOf(column, row.get(column)))
                        .toList())
                .toList();
    }
}
