package dev.tracevault.query.internal.derived;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.Micros;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Deletion;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Row;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A query whose results are kept in a table. It is run on one UTC day's rows at a time, and each result row records that
 * day, so a day whose rows have changed can be computed again.
 *
 * @param inputs the built-in tables whose rows are divided among its runs
 * @param sinceVersion it covers only the rows that were committed after this version
 * @param isPaused whether the collector was last started without it. Its results then follow corrections, but do not grow
 */
record KeptQuery(String table, String sql, List<String> inputs, long sinceVersion, boolean isPaused) {
    static KeptQuery fromJson(String table, JsonObject json) {
        return new KeptQuery(
                table, json.text("sql"), json.texts("inputs"), json.number("sinceVersion"), json.flag("paused"));
    }

    Map<String, Object> toJson() {
        return Map.of("sql", sql, "inputs", inputs, "sinceVersion", sinceVersion, "paused", isPaused);
    }

    KeptQuery paused() {
        return new KeptQuery(table, sql, inputs, sinceVersion, true);
    }

    /** Adds the results for the rows of {@code unseen} to the transaction. */
    void append(EmbeddedEngine engine, Transaction transaction, Snapshot unseen) {
        KeptTable results = new KeptTable(transaction, table);
        Set<LocalDate> days = inputDaysIn(unseen);
        for (LocalDate day : days.isEmpty() ? Set.of(LocalDate.now(ZoneOffset.UTC)) : days) {
            Snapshot rows = unseen.keeping(
                    one -> !isInput(one.file()) || one.file().day().equals(day));
            results.write(KeptTable.run(engine, sql, rows), day, Instant.now());
        }
    }

    Set<LocalDate> inputDaysIn(Snapshot snapshot) {
        return snapshot.allFiles().stream()
                .filter(this::isInput)
                .map(DataFile::day)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The days of its input that these changes touch. */
    Set<LocalDate> daysIn(List<ChangedRange> changes) {
        return changes.stream()
                .filter(change -> inputs.contains(change.table()))
                .map(ChangedRange::day)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Deletes the results that were computed from these days. */
    void deleteResults(Vault vault, Transaction transaction, Snapshot staged, Set<LocalDate> days) {
        staged.table(table)
                .ifPresent(results -> transaction.delete(Deletion.find(
                        vault, results, staged.files(results), List.of(ReferenceTables.INPUT_DAY), row -> inputDayOf(
                                        row)
                                .filter(days::contains)
                                .isPresent())));
    }

    /**
     * Computes a day's results again, from the rows that it has seen. Rows that were committed together, or have been
     * merged since, are one run, so that a result such as the top talkers of each roll keeps its detail.
     */
    void recompute(EmbeddedEngine engine, KeptTable results, Snapshot staged, LocalDate day) {
        long seenVersion = staged.seenBy(table).orElse(0);
        Map<Long, List<DataFile>> runs = staged.allFiles().stream()
                .filter(file -> isInput(file) && file.day().equals(day))
                .map(staged::committed)
                .filter(one -> one.version() > sinceVersion && one.version() <= seenVersion)
                // Tables are compacted apart from each other, so a join needs the whole day.
                .collect(Collectors.groupingBy(
                        one -> inputs.size() == 1 ? one.version() : 0,
                        TreeMap::new,
                        Collectors.mapping(Snapshot.CommittedFile::file, Collectors.toList())));
        for (List<DataFile> files : runs.values()) {
            Snapshot rows = staged.keeping(one -> !isInput(one.file()) || files.contains(one.file()));
            long arrivedMicros = files.stream()
                    .mapToLong(file -> file.arrival().latestMicros())
                    .max()
                    .orElse(0);
            results.write(
                    KeptTable.run(engine, sql, rows),
                    day,
                    arrivedMicros > 0 ? Micros.toInstant(arrivedMicros) : Instant.now());
        }
    }

    private boolean isInput(DataFile file) {
        return inputs.contains(file.table());
    }

    /** The first release stored no day. If the query covers those rows, they are taken to be from the day of their ts. */
    private Optional<LocalDate> inputDayOf(Row row) {
        if (!row.isNull(ReferenceTables.INPUT_DAY)) {
            return Optional.of(LocalDate.ofEpochDay(row.getLong(ReferenceTables.INPUT_DAY)));
        }
        return sinceVersion > 0
                ? Optional.empty()
                : Optional.of(LocalDate.ofInstant(Micros.toInstant(row.getLong(ReferenceTables.TS)), ZoneOffset.UTC));
    }
}
