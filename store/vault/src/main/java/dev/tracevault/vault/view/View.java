package dev.tracevault.vault.view;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.overlap.Deduplication;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table or view that a query can read, under that query's scope.
 *
 * @param schema empty for an unqualified name
 * @param shown the name and columns that SQL shows
 * @param stored the table whose files are read
 * @param deduplication how duplicates are removed; used only if the shape is that of {@code traffic}
 */
public record View(
        String schema,
        Table shown,
        Table stored,
        Shape shape,
        Deduplication deduplication,
        Scope scope,
        long windowMicros) {
    /** Whether rows that agree in the columns that a query reads may be added together. See docs/reference/scope.md. */
    public boolean isSummed() {
        return shown.columns().contains(Traffic.FLOWS);
    }

    public String qualifiedName() {
        return schema.isEmpty() ? shown.name() : schema + "." + shown.name();
    }

    /** The shown columns, followed by {@link Scan#DAY}. */
    public List<Column> columns() {
        return Stream.concat(shown.columns().stream(), Stream.of(Scan.DAY)).toList();
    }

    /** A scan of the view. The caller must still apply {@code conditions} to the rows that it gets. */
    public Scan scan(List<Column> columns, Filter conditions) {
        return new Scan(
                shape,
                columns,
                scope.range().micros(),
                windowMicros,
                ScopeFilters.of(stored, scope),
                isSummed() ? Filter.ANY : conditions);
    }
}
