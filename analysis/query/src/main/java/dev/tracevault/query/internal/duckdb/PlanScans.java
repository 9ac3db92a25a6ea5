package dev.tracevault.query.internal.duckdb;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.Column;
import dev.tracevault.vault.view.View;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;

/**
 * Describes a query's scans without running it. Their columns decide which summaries serve them. DuckDB's plan names
 * those but not their view, so the views are declared again with labelled columns.
 */
final class PlanScans {
    private PlanScans() {}

    static List<String> describe(Connection connection, String sql, QueryScans scans) throws SQLException {
        DuckDb.execute(connection, ScanFunction.createLabelledViews(scans.views()));
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("EXPLAIN (FORMAT JSON) " + sql)) {
            row.next();
            return describe(new PlanNode(JSON.std.anyFrom(row.getString(2))).get(0), scans)
                    .distinct()
                    .toList();
        } catch (IOException tooDeepToParse) {
            return List.of();
        }
    }

    private static Stream<String> describe(PlanNode operator, QueryScans scans) {
        PlanNode details = operator.get("extra_info");
        if (!details.get("Function").text().equalsIgnoreCase(ScanFunction.NAME)) {
            return operator.children().stream().flatMap(child -> describe(child, scans));
        }
        // A single label is not put in a list.
        PlanNode projections = details.get("Projections");
        List<String> labels = Stream.concat(Stream.of(projections), projections.items().stream())
                .map(PlanNode::text)
                .toList();
        return scans.views().stream()
                .filter(view -> !columnsAmong(labels, view).isEmpty())
                .map(view -> scans.describe(view, columnsAmong(labels, view)));
    }

    private static List<Column> columnsAmong(List<String> labels, View view) {
        return view.columns().stream()
                .filter(column -> labels.contains(ScanFunction.label(view, column)))
                .toList();
    }
}
