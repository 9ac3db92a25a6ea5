package dev.tracevault.vault.view;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.vault.overlap.Counting;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import java.util.List;
import java.util.stream.Stream;

/**
 * A name that a query can read from, under that query's scope.
 *
 * @param schema empty for a plain name
 * @param shown its name and columns, as SQL shows them
 * @param counting unused unless the shape is that of {@code traffic}
 */
public record View(
        String schema, Table shown, Table stored, Shape shape, Counting counting, Scope scope, long windowMicros) {
    public String qualifiedName() {
        return schema.isEmpty() ? shown.name() : schema + "." + shown.name();
    }

    /** With {@link Scan#DAY}, which every view has after its own. */
    public List<Column> columns() {
        return Stream.concat(shown.columns().stream(), Stream.of(Scan.DAY)).toList();
    }

    /** {@code conditions} are those that the reader will apply itself. */
    public Scan scan(List<Column> columns, Filter conditions) {
        return new Scan(
                shape, columns, scope.range().micros(), windowMicros, ScopeFilters.of(stored, scope), conditions);
    }
}
