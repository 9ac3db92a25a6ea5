package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.match.Identifier;
import dev.tracevault.model.Cells;
import dev.tracevault.model.Column;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Sources;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.scan.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of {@code sources} or {@code evidence} again, without the cells that quote an identifier. If the rows were
 * deleted, their files could be ingested a second time, and those files' other rows would lose their source.
 */
record CatalogBlanking(Vault vault, Identifier identifier) {
    void apply(Transaction transaction, Deletion chosen) {
        Table table = chosen.table();
        Map<Optional<String>, RowSink> sinksBySensor = new HashMap<>();
        for (Deletion.InFile rows : chosen.files()) {
            int[] position = {0};
            vault.forEachRow(List.of(rows.file()), table.columns(), row -> {
                if (rows.positions().get(position[0]++)) {
                    RowSink sink = sinksBySensor.computeIfAbsent(
                            Optional.ofNullable(row.getText(Table.SENSOR))
                                    .filter(sensor -> !identifier.isQuotedIn(sensor)),
                            sensor -> transaction.newSink(sensor.orElse(null)));
                    copy(table, row, sink.writer(table));
                }
            });
        }
        transaction.delete(chosen);
    }

    private void copy(Table table, Row row, RowWriter out) {
        long sourceId = row.getLong(Table.SOURCE_ID);
        List<Column> searched = identifier.columnsOf(table);
        List<@Nullable Object> values = row.values();
        out.begin(row.getLong(Table.TS), sourceId);
        for (Column column : table.columns().subList(Table.SOURCE_ID.index() + 1, values.size())) {
            Object value = values.get(column.index());
            if (searched.contains(column) && value instanceof String text && identifier.isQuotedIn(text)) {
                out.setText(column, blanked(column, text, sourceId));
            } else {
                Cells.set(out, column, value);
            }
        }
        out.end();
    }

    private @Nullable String blanked(Column column, String text, long sourceId) {
        if (column.equals(Sources.NAME)) {
            // The id keeps sources apart that would otherwise seem to be parts of one file.
            return "(forgotten " + sourceId + ")";
        }
        if (column.equals(Sources.SAMPLING_RATES)) {
            String others = Stream.of(text.split(" ", -1))
                    .filter(rate -> !identifier.isQuotedIn(rate))
                    .collect(Collectors.joining(" "));
            return others.isEmpty() ? null : others;
        }
        return column.equals(Sources.DAMAGE) ? "(forgotten)" : null;
    }
}
