package dev.tracevault.vault;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.policy.PolicyHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The files in which some column is not encrypted or masked as the current policy says.
 *
 * @param columns the affected columns, as {@code table.column}; the sensor of any table is just {@code sensor}
 */
public record OutdatedFiles(List<DataFile> files, Set<String> columns) {
    private static final int MAX_NAMED_COLUMNS = 4;

    private record TableAndPolicy(String table, int policy) {}

    static OutdatedFiles in(Snapshot snapshot, PolicyHistory policies) {
        List<DataFile> files = new ArrayList<>();
        Set<String> columns = new TreeSet<>();
        Map<TableAndPolicy, Boolean> isOutdated = new HashMap<>();
        for (DataFile file : snapshot.allFiles()) {
            if (isOutdated.computeIfAbsent(new TableAndPolicy(file.table(), file.policy()), unused -> snapshot.tableOf(
                            file)
                    .filter(table -> table.kind() != TableKind.DERIVED)
                    .map(table -> addOutdatedColumns(table, policies.outdatedColumns(table, file.policy()), columns))
                    .orElse(false))) {
                files.add(file);
            }
        }
        return new OutdatedFiles(files, columns);
    }

    public long bytes() {
        return RewriteSummary.bytesOf(files);
    }

    /** The warning that {@code status} and every writer print while there are outdated files. */
    public Optional<String> warning() {
        if (files.isEmpty()) {
            return Optional.empty();
        }
        String named = columns.stream().limit(MAX_NAMED_COLUMNS).collect(Collectors.joining(", "));
        return Optional.of(String.format(
                Locale.ROOT,
                "Warning: %,d older %s %s in clear, or under an earlier key or mask. Run 'tracevault protect'.",
                files.size(),
                files.size() == 1 ? "file has" : "files have",
                columns.isEmpty()
                        ? "columns"
                        : columns.size() > MAX_NAMED_COLUMNS ? named + " and other columns" : named));
    }

    /** Adds the names of the columns that users can see, and returns whether any column is outdated. */
    private static boolean addOutdatedColumns(Table table, List<Column> outdated, Set<String> names) {
        if (!table.kind().isInternal()) {
            outdated.stream()
                    .filter(column -> !column.isInternal())
                    .forEach(column -> names.add(nameOf(table.name(), column)));
        }
        return !outdated.isEmpty();
    }

    private static String nameOf(String table, Column column) {
        return column.equals(Table.SENSOR) ? column.name() : table + "." + column.name();
    }
}
