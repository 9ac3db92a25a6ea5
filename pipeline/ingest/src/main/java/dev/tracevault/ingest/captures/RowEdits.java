package dev.tracevault.ingest.captures;

import dev.tracevault.model.RowSink;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.file.DataFile;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Adds rows to a transaction, and collects rows to delete from it, at one bit for each row of their files. */
final class RowEdits {
    private static final class DeletedRows {
        final Table table;
        final DataFile file;
        final BitSet positions = new BitSet();
        Bounds span = Bounds.NONE;

        DeletedRows(Table table, DataFile file) {
            this.table = table;
            this.file = file;
        }

        Deletion.InFile inFile() {
            return new Deletion.InFile(file, positions.cardinality(), positions, span);
        }
    }

    private final Transaction transaction;
    private final RowSink sink;
    private final Map<String, DeletedRows> byPath = new LinkedHashMap<>();

    RowEdits(Transaction transaction) {
        this.transaction = transaction;
        this.sink = transaction.newSink();
    }

    void add(LoadedRow row) {
        row.writeTo(sink.writer(row.table));
    }

    void delete(LoadedRow row) {
        if (!row.isNew) {
            transaction.correction().begin();
        }
        delete(row.table, row.file, row.position, row.span());
    }

    /** Deletes a row that the running ingest wrote. */
    void delete(Table table, DataFile file, int position, Bounds span) {
        DeletedRows rows = byPath.computeIfAbsent(file.path(), path -> new DeletedRows(table, file));
        rows.positions.set(position);
        rows.span = rows.span.with(span);
    }

    boolean isDeleted(LoadedRow row) {
        DeletedRows rows = byPath.get(row.file.path());
        return rows != null && rows.positions.get(row.position);
    }

    /** Rewrites the files that have deleted rows, and returns the new files that hold rows which were stored before. */
    List<DataFile> apply(Predicate<DataFile> isNew) {
        return byPath.values().stream()
                .collect(Collectors.groupingBy(rows -> List.of(rows.table.name(), isNew.test(rows.file))))
                .values()
                .stream()
                .<DataFile>mapMulti((alike, stored) -> {
                    List<DataFile> copies = transaction.delete(new Deletion(
                            alike.get(0).table,
                            alike.stream().map(DeletedRows::inFile).toList()));
                    if (!isNew.test(alike.get(0).file)) {
                        copies.forEach(stored);
                    }
                })
                .toList();
    }
}
