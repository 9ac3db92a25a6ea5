package dev.tracevault.query.internal.detect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.model.Column;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Findings;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.Snapshot;
import dev.tracevault.vault.scan.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and writes the table {@code findings}, which holds each finding once. */
public final class FindingStore {
    /** A finding, and when it was first stored or last became more severe. */
    public record Stored(Finding finding, long foundMicros) {}

    private FindingStore() {}

    /** Reads the findings that overlap the range. Findings whose values are masked are left out. */
    public static List<Stored> read(Vault vault, Snapshot snapshot, TimeRange range) {
        long from = range.from() == null ? 0 : Micros.of(range.from());
        long to = range.to() == null ? Long.MAX_VALUE : Micros.of(range.to());
        return read(vault, filesTouching(snapshot, from, to)).stream()
                .filter(stored -> Micros.of(stored.finding().end()) >= from
                        && Micros.of(stored.finding().start()) < to)
                .toList();
    }

    /**
     * Adds findings to a transaction. One that belongs to the same episode as a stored finding is merged into it.
     * Returns how many were new.
     */
    public static int add(Vault vault, Transaction transaction, Detector detector, Map<Rule, List<Finding>> found) {
        transaction.relyOnUncorrectedRows();
        return replace(vault, transaction, detector, List.of(), found);
    }

    /**
     * As {@link #add}, but first takes out the outdated findings, which must be of the same rules. One that has been found
     * again does not count as new.
     */
    public static int replace(
            Vault vault,
            Transaction transaction,
            Detector detector,
            List<Stored> outdated,
            Map<Rule, List<Finding>> found) {
        Snapshot staged = transaction.staged(Runnable::run);
        Map<DataFile, List<Stored>> byFile = new LinkedHashMap<>();
        found.forEach((rule, findings) -> filesNear(
                        staged,
                        rule,
                        Stream.concat(findings.stream(), outdated.stream().map(Stored::finding))
                                .toList())
                .forEach(file -> byFile.computeIfAbsent(file, unread -> read(vault, List.of(unread)))));
        Map<Finding.Key, List<Stored>> outdatedByKey = outdated.stream()
                .collect(Collectors.groupingBy(stored -> stored.finding().key()));
        Map<Finding.Key, List<Stored>> byKey = byFile.values().stream()
                .flatMap(List::stream)
                .filter(stored -> !outdatedByKey
                        .getOrDefault(stored.finding().key(), List.of())
                        .contains(stored))
                .collect(Collectors.groupingBy(
                        stored -> stored.finding().key(), Collectors.toCollection(ArrayList::new)));
        // found_at must increase with each commit, even if the clock goes back, because readers use it to find what is
        // new.
        long nowMicros = Math.max(
                Micros.of(Instant.now()), staged.mark(Findings.TABLE.name()).orElse(0) + 1);
        found.forEach((rule, findings) -> findings.forEach(finding -> merge(
                rule,
                new Stored(finding, firstFound(rule, finding, outdatedByKey).orElse(nowMicros)),
                byKey.computeIfAbsent(finding.key(), unused -> new ArrayList<>()))));

        found.forEach((rule, findings) -> recomputeMerged(detector, rule, findings, byKey));
        Set<Stored> toWrite =
                byKey.values().stream().flatMap(List::stream).collect(Collectors.toCollection(LinkedHashSet::new));
        byFile.forEach((file, rows) -> {
            if (toWrite.containsAll(rows)) {
                rows.forEach(toWrite::remove);
            } else {
                transaction.remove(List.of(file));
            }
        });
        if (!toWrite.isEmpty()) {
            transaction.retireRemovedFiles();
            transaction.mark(Findings.TABLE.name(), nowMicros);
            RowWriter row = transaction.newSink().writer(Findings.TABLE);
            toWrite.forEach(stored -> write(row, stored));
        }
        return (int) toWrite.stream()
                .filter(stored -> stored.foundMicros() == nowMicros)
                .count();
    }

    /** When the finding was first stored, if it was stored as at least this severe. */
    private static OptionalLong firstFound(Rule rule, Finding finding, Map<Finding.Key, List<Stored>> storedByKey) {
        return storedByKey.getOrDefault(finding.key(), List.of()).stream()
                .filter(old -> finding.isSameEpisode(old.finding(), rule.maxGap())
                        && old.finding().severity().isAtLeast(finding.severity()))
                .mapToLong(Stored::foundMicros)
                .min();
    }

    private static void merge(Rule rule, Stored fresh, List<Stored> withSameKey) {
        Stored merged = fresh;
        for (Stored old : List.copyOf(withSameKey)) {
            if (fresh.finding().isSameEpisode(old.finding(), rule.maxGap())) {
                withSameKey.remove(old);
                boolean isWorse =
                        !old.finding().severity().isAtLeast(merged.finding().severity());
                merged = new Stored(
                        old.finding().mergedWith(merged.finding()),
                        isWorse ? merged.foundMicros() : Math.min(old.foundMicros(), merged.foundMicros()));
            }
        }
        withSameKey.add(merged);
    }

    /**
     * Computes the totals again for each finding that was merged with a stored one, because its time span has grown.
     */
    private static void recomputeMerged(
            Detector detector, Rule rule, List<Finding> fresh, Map<Finding.Key, List<Stored>> byKey) {
        Set<Finding> upToDate = new HashSet<>(fresh);
        List<Stored> merged = fresh.stream()
                .flatMap(finding -> requireNonNull(byKey.get(finding.key())).stream()
                        .filter(stored -> finding.isSameEpisode(stored.finding(), Duration.ZERO)))
                .filter(stored -> !upToDate.contains(stored.finding()))
                .distinct()
                .toList();
        List<Finding> recomputed = detector.withTotalsAndEvidence(
                rule, merged.stream().map(Stored::finding).toList(), Scope.ALL);
        for (int index = 0; index < merged.size(); index++) {
            Stored old = merged.get(index);
            Collections.replaceAll(
                    requireNonNull(byKey.get(old.finding().key())),
                    old,
                    new Stored(recomputed.get(index), old.foundMicros()));
        }
    }

    private static List<DataFile> filesNear(Snapshot snapshot, Rule rule, List<Finding> findings) {
        LongSummaryStatistics times = findings.stream()
                .flatMap(finding -> Stream.of(
                        finding.start().minus(rule.maxGap()), finding.end().plus(rule.maxGap())))
                .mapToLong(Micros::of)
                .summaryStatistics();
        return filesTouching(snapshot, times.getMin(), times.getMax());
    }

    private static List<DataFile> filesTouching(Snapshot snapshot, long fromMicros, long toMicros) {
        return snapshot.files(Findings.TABLE).stream()
                .filter(file -> file.maxEndMicros() >= fromMicros && file.minTsMicros() <= toMicros)
                .toList();
    }

    private static List<Stored> read(Vault vault, List<DataFile> files) {
        List<Stored> rows = new ArrayList<>();
        vault.forEachRow(files, Findings.TABLE.columns(), row -> {
            if (row.getLong(Findings.FOUND_AT) > 0) {
                rows.add(new Stored(findingOf(row), row.getLong(Findings.FOUND_AT)));
            }
        });
        return rows;
    }

    private static Finding findingOf(Row row) {
        Function<Column, String> text = column -> Objects.requireNonNullElse(row.getText(column), "");
        try {
            Map<String, Object> numbers = new LinkedHashMap<>(JSON.std.mapFrom(text.apply(Findings.NUMBERS)));
            numbers.replaceAll((name, value) -> Detector.normalize(value));
            return new Finding(
                    text.apply(Findings.RULE),
                    Severity.named(text.apply(Findings.SEVERITY)),
                    Micros.toInstant(row.getLong(Table.TS)),
                    Micros.toInstant(row.getLong(Findings.END_TS)),
                    text.apply(Findings.SUBJECT),
                    row.getText(Findings.TARGET),
                    numbers,
                    text.apply(Findings.TECHNIQUE),
                    text.apply(Findings.EVIDENCE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void write(RowWriter row, Stored stored) {
        Finding finding = stored.finding();
        row.begin(Micros.of(finding.start()), 0);
        row.setLong(Findings.END_TS, Micros.of(finding.end()));
        row.setLong(Findings.FOUND_AT, stored.foundMicros());
        row.setText(Findings.RULE, finding.rule());
        row.setText(Findings.SEVERITY, finding.severity().toString());
        row.setText(Findings.SUBJECT, finding.subject());
        row.setText(Findings.TARGET, finding.target());
        row.setText(Findings.NUMBERS, finding.numbersAsJson());
        row.setText(Findings.TECHNIQUE, finding.technique());
        row.setText(Findings.EVIDENCE, finding.evidence());
        row.end();
    }
}
