package dev.tracevault.collector.erasure;

import dev.tracevault.collector.erasure.ErasurePlan.ChosenRows;
import dev.tracevault.collector.erasure.match.Identifier;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Row;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Finds the rows of every table, internal ones too, that hold an identifier. Files never change, so each is read once. */
final class RowSearch {
    private record Hits(Table table, Deletion.InFile rows, Map<String, Long> rowsByColumn) {}

    private final Vault vault;
    private final Identifier identifier;
    private final SearchProgress progress;
    private final Map<String, Optional<Hits>> hitsByPath = new ConcurrentHashMap<>();

    RowSearch(Vault vault, Identifier identifier, SearchProgress progress) {
        this.vault = vault;
        this.identifier = identifier;
        this.progress = progress;
    }

    List<ChosenRows> in(Snapshot snapshot) {
        Map<String, List<Hits>> byTable = snapshot.allFiles().parallelStream()
                .flatMap(file -> snapshot.tableOf(file).flatMap(table -> hitsIn(table, file)).stream())
                .collect(Collectors.groupingBy(hits -> hits.table().name(), TreeMap::new, Collectors.toList()));
        return byTable.values().stream().map(all -> chosen(snapshot, all)).toList();
    }

    /** Spares the reading of files that were written without the chosen rows. */
    void markClean(List<DataFile> files) {
        files.forEach(file -> hitsByPath.put(file.path(), Optional.empty()));
    }

    private Optional<Hits> hitsIn(Table table, DataFile file) {
        Optional<Hits> hits = hitsByPath.get(file.path());
        if (hits == null) {
            hits = search(table, file);
            hitsByPath.put(file.path(), hits);
        }
        progress.add(file.bytes());
        return hits;
    }

    private Optional<Hits> search(Table table, DataFile file) {
        if (table.kind() == TableKind.DERIVED) {
            return Optional.empty(); // The commit rebuilds it from the rows that are left.
        }
        List<Column> columns = identifier.columnsOf(table);
        Row.TextTest quotes = identifier::isQuotedIn;
        Map<String, Long> rowsByColumn = new LinkedHashMap<>();
        Optional<Deletion.InFile> rows = Deletion.find(vault, table, file, columns, row -> {
            for (int place = 0; place < columns.size(); place++) {
                if (row.textPasses(place, quotes)) {
                    rowsByColumn.merge(columns.get(place).name(), 1L, Long::sum);
                    return true;
                }
            }
            return false;
        });
        return rows.map(found -> new Hits(table, found, rowsByColumn));
    }

    private static ChosenRows chosen(Snapshot snapshot, List<Hits> all) {
        // A user's table may have gained columns since the first of its files was searched.
        Table table = snapshot.tableOf(all.get(0).rows().file()).orElseThrow();
        Map<String, Long> rowsByColumn = new TreeMap<>();
        all.forEach(hits -> hits.rowsByColumn().forEach((column, rows) -> rowsByColumn.merge(column, rows, Long::sum)));
        return new ChosenRows(
                new Deletion(table, all.stream().map(Hits::rows).toList()),
                rowsByColumn,
                table.kind() == TableKind.CATALOG);
    }
}
