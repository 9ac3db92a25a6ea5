package dev.tracevault.ingest.captures;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Tables;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Row;
import java.util.List;
import java.util.function.Predicate;

/** The ids of connections that were joined to others, and the rewriting of the rows that name them. */
final class ConnectionIds {
    private final LongMap replacements = new LongMap();

    // When the connections were whose ids have changed.
    private Bounds newSpan = Bounds.NONE;
    private Bounds storedSpan = Bounds.NONE;

    void replace(LoadedRow connection, long id) {
        if (connection.number(Connections.CONNECTION_ID) != id) {
            replacements.put(connection.number(Connections.CONNECTION_ID), id);
            if (connection.isNew) {
                newSpan = newSpan.with(connection.span());
            } else {
                storedSpan = storedSpan.with(connection.span());
            }
        }
    }

    long current(long id) {
        long replacement = replacements.get(id);
        return replacement == LongMap.ABSENT ? id : replacement;
    }

    void rewriteRows(Vault vault, Snapshot staged, Predicate<DataFile> isNew, RowEdits edits) {
        for (Table table : Tables.ALL) {
            if (!table.equals(Connections.TABLE)) {
                for (Column column : table.columnsWith(ColumnRole.CONNECTION_ID)) {
                    for (DataFile file : staged.files(table)) {
                        boolean isNewFile = isNew.test(file);
                        if (storedSpan.overlaps(file.span()) || (isNewFile && newSpan.overlaps(file.span()))) {
                            rewriteRows(vault, table, column, file, isNewFile, edits);
                        }
                    }
                }
            }
        }
    }

    private void rewriteRows(Vault vault, Table table, Column column, DataFile file, boolean isNew, RowEdits edits) {
        int[] position = {0};
        vault.forEachRow(List.of(file), table.columns(), row -> {
            if (isReplaced(row, column)) {
                LoadedRow loaded = new LoadedRow(table, file, position[0], isNew, row);
                edits.delete(loaded);
                loaded.set(column, current(row.getLong(column)));
                edits.add(loaded);
            }
            position[0]++;
        });
    }

    private boolean isReplaced(Row row, Column column) {
        return !row.isNull(column) && replacements.get(row.getLong(column)) != LongMap.ABSENT;
    }
}
