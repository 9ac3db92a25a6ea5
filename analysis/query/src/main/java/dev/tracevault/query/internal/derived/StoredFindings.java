package dev.tracevault.query.internal.derived;

import static java.util.Objects.requireNonNull;

import dev.tracevault.io.JsonObject;
import dev.tracevault.model.Micros;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Findings;
import dev.tracevault.query.internal.detect.AllowList;
import dev.tracevault.query.internal.detect.Detections;
import dev.tracevault.query.internal.detect.Detector;
import dev.tracevault.query.internal.detect.Finding;
import dev.tracevault.query.internal.detect.FindingStore;
import dev.tracevault.query.internal.detect.Rule;
import dev.tracevault.query.internal.detect.Rules;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Derivation;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.log.ChangedRange;
import dev.tracevault.vault.log.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the table {@code findings} true to the rows. Each rule's settings are stored with its findings, and the commit
 * that corrects rows judges their times again. Expiry does not: what a finding says did still happen.
 */
public final class StoredFindings implements Derivation {
    /** Changes that are further apart than this, such as an old log's rows, are judged separately. */
    private static final Duration MAX_GAP = Duration.ofDays(1);

    /** Stores how these rules are set, in place of any earlier settings of theirs. */
    public static void define(Vault vault, Transaction transaction, Detections detections) {
        DefinitionStore.RULES.put(
                vault,
                transaction,
                detections.rules().stream()
                        .collect(Collectors.toMap(Rule::name, rule -> toJson(rule, detections.allowed()))));
    }

    /**
     * Stores findings and their rules' settings, in a commit of their own. Returns how many were new.
     *
     * @param version the vault's version before the rules were run. If rows have been corrected since, they run again
     */
    public static int store(
            Vault vault,
            Detections detections,
            Detector detector,
            Map<Rule, List<Finding>> found,
            TimeRange range,
            long version) {
        return vault.untilCommitted(transaction -> {
            Map<Rule, List<Finding>> current = new LinkedHashMap<>(found);
            if (transaction.base().isCorrectedSince(version)) {
                current.replaceAll((rule, outdated) -> detector.find(rule, Scope.of(range)));
            }
            int added = FindingStore.add(vault, transaction, detector, current);
            define(vault, transaction, detections);
            return added;
        });
    }

    /** The time ranges in which these changes can alter the rule's findings. */
    public static List<TimeRange> rangesFor(Rule rule, List<ChangedRange> changes) {
        List<Bounds> spans = changes.stream()
                .filter(change -> isFindings(change)
                        ? change.cause() == ChangedRange.Cause.CORRECTED
                        : change.cause() != ChangedRange.Cause.EXPIRED && isReadBy(rule, change))
                .map(ChangedRange::span)
                .sorted(Comparator.comparingLong(Bounds::first))
                .toList();
        List<Bounds> joined = new ArrayList<>();
        for (Bounds span : spans) {
            int last = joined.size() - 1;
            if (last >= 0 && span.first() - joined.get(last).last() < TimeUnit.MICROSECONDS.convert(MAX_GAP)) {
                joined.set(last, joined.get(last).with(span));
            } else {
                joined.add(span);
            }
        }
        return joined.stream()
                .map(span -> new TimeRange(
                        Micros.toInstant(span.first()),
                        Micros.toInstant(span.last() + 1).plus(rule.reach())))
                .toList();
    }

    /**
     * Judges again the times of the findings that the transaction would leave set aside. Returns whether that brought them
     * all back, which it cannot if their rows have expired.
     */
    public static boolean rebuildSetAside(Vault vault, Transaction transaction) {
        Snapshot staged = transaction.staged(Runnable::run);
        List<DataFile> damaged = staged.setAside().stream()
                .filter(file -> file.table().equals(Findings.TABLE.name()))
                .toList();
        if (damaged.isEmpty() || transaction.base().logDamage().hasGap()) {
            return false;
        }
        new StoredFindings()
                .follow(
                        vault,
                        transaction,
                        damaged.stream()
                                .map(file -> ChangedRange.of(file, ChangedRange.Cause.CORRECTED))
                                .toList());
        if (rowsOf(transaction.staged(Runnable::run).files(Findings.TABLE))
                != rowsOf(staged.files(Findings.TABLE)) + rowsOf(damaged)) {
            return false;
        }
        damaged.forEach(transaction.correction()::endSetAside);
        return true;
    }

    private static long rowsOf(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::rows).sum();
    }

    @Override
    public void follow(Vault vault, Transaction transaction, List<ChangedRange> changes) {
        Snapshot base = transaction.base();
        if (changes.stream().noneMatch(change -> change.cause() == ChangedRange.Cause.CORRECTED)) {
            return;
        }
        // Setting the mark makes this commit conflict with one that stores findings of the old rows meanwhile.
        transaction.mark(Findings.TABLE.name(), base.mark(Findings.TABLE.name()).orElse(0));
        Collection<Detections> rules = storedRules(vault, transaction);
        if (rules.isEmpty()) {
            return;
        }
        try (EmbeddedEngine engine =
                EmbeddedEngine.open(vault, Runtime.getRuntime().availableProcessors())) {
            engine.pin(transaction.staged(Runnable::run));
            for (Detections one : rules) {
                Rule rule = one.rules().get(0);
                Recomputation.attempt(
                        vault,
                        () -> rangesFor(rule, changes)
                                .forEach(range -> judgeAgain(vault, transaction, one.on(engine), rule, range)),
                        "the rule " + rule.name()
                                + " failed, so its stored findings may be out of date; 'tracevault detect "
                                + rule.name() + "' shows why.");
            }
        }
    }

    private static void judgeAgain(
            Vault vault, Transaction transaction, Detector detector, Rule rule, TimeRange changed) {
        Instant from = requireNonNull(changed.from());
        Instant to = requireNonNull(changed.to());
        List<FindingStore.Stored> outdated =
                FindingStore.read(vault, transaction.staged(Runnable::run), rule.withLeadIn(changed)).stream()
                        .filter(stored -> stored.finding().rule().equals(rule.name()))
                        .toList();
        for (FindingStore.Stored old : outdated) {
            from = Collections.min(List.of(from, old.finding().start()));
            to = Collections.max(
                    List.of(to, old.finding().end().plus(rule.reach()).plusSeconds(1)));
        }
        FindingStore.replace(
                vault,
                transaction,
                detector,
                outdated,
                Map.of(rule, detector.find(rule, Scope.of(new TimeRange(from, to)))));
    }

    /** Each rule that has been run for storing, by itself, with the entries that were allowed for it. */
    private static Collection<Detections> storedRules(Vault vault, Transaction transaction) {
        Map<String, JsonObject> definitions = DefinitionStore.RULES.readFor(vault, transaction);
        Set<String> names = new TreeSet<>(definitions.keySet());
        // The first release stored findings without their rules' settings, so those are judged with the defaults.
        FindingStore.read(vault, transaction.staged(Runnable::run), TimeRange.ALL)
                .forEach(stored -> names.add(stored.finding().rule()));
        Map<String, Rule> builtIn = names.isEmpty() ? Map.of() : Rules.load(List.of());
        List<Detections> rules = new ArrayList<>();
        for (String name : names) {
            JsonObject json = definitions.get(name);
            Rule rule = json != null && json.has("file") ? Rules.parse(name, json.text("file")) : builtIn.get(name);
            if (rule == null) {
                vault.tell(
                        "Warning: the findings of " + name
                                + " are not judged again, as the vault does not hold that rule; 'tracevault detect --store' stores it.");
            } else {
                rules.add(
                        json == null ? new Detections(List.of(rule), new AllowList(List.of())) : fromJson(rule, json));
            }
        }
        return rules;
    }

    private static Map<String, Object> toJson(Rule rule, AllowList allowed) {
        Map<String, Object> json = new TreeMap<>();
        rule.usersText().ifPresent(text -> json.put("file", text));
        json.put("settings", new TreeMap<>(rule.settings()));
        json.put("allowed", allowedFor(null, allowed));
        json.put("allowedForRule", allowedFor(rule.name(), allowed));
        return json;
    }

    private static List<String> allowedFor(@Nullable String rule, AllowList allowed) {
        return allowed.entries().stream()
                .filter(entry -> Objects.equals(entry.rule(), rule))
                .map(AllowList.Entry::text)
                .toList();
    }

    private static Detections fromJson(Rule unset, JsonObject json) {
        Rule rule = unset;
        JsonObject settings = json.object("settings");
        for (String parameter : settings.fieldNames()) {
            // A later release's rule may no longer have the threshold.
            rule = rule.thresholds().containsKey(parameter) ? rule.with(parameter, settings.text(parameter)) : rule;
        }
        return new Detections(
                List.of(rule),
                new AllowList(Stream.concat(
                                json.texts("allowed").stream().map(text -> AllowList.Entry.of(null, text)),
                                json.texts("allowedForRule").stream()
                                        .map(text -> AllowList.Entry.of(unset.name(), text)))
                        .toList()));
    }

    private static boolean isFindings(ChangedRange change) {
        return change.table().equals(Findings.TABLE.name());
    }

    private static boolean isReadBy(Rule rule, ChangedRange change) {
        return NewRows.TABLES.stream().anyMatch(table -> table.name().equals(change.table()) && rule.reads(table));
    }
}
