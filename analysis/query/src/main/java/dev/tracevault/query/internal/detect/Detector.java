package dev.tracevault.query.internal.detect;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.ScopeComment;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.view.QueryScope;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs a rule and merges its hits into findings. A hit is one row of the rule's query: a window that passes the
 * thresholds.
 */
public final class Detector {
    private static final int MAX_FINDINGS = 100_000;
    private static final int FINDINGS_PER_QUERY = 5_000;
    private static final Set<String> STANDARD_COLUMNS = Set.of("subject", "target", "ts", "end_ts", "severity");

    private final Engine engine;
    private final AllowList allowed;
    private final Set<String> notes = new LinkedHashSet<>();

    public Detector(Engine engine, AllowList allowed) {
        this.engine = engine;
        this.allowed = allowed;
    }

    public AllowList allowed() {
        return allowed;
    }

    /** The reasons why the numbers of the findings so far are approximate, if they are. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** The rule's query; empty if the vault lacks the rule's reference tables. */
    public Optional<String> sql(Rule rule) {
        return rule.sql(engine.tables(), allowed);
    }

    /** Returns the findings from the windows that end in the scope's time range, in no particular order. */
    public List<Finding> find(Rule rule, Scope scope) {
        Optional<String> sql = sql(rule);
        if (sql.isEmpty()) {
            return List.of();
        }
        List<Finding> findings = run(
                rule,
                rule.inputScope(scope),
                "SELECT * FROM (\n" + sql.get() + "\n) AS hits WHERE subject IS NOT NULL ORDER BY ts",
                rows -> mergeHits(rule, rows, scope.range()));
        return withTotalsAndEvidence(
                rule,
                findings.stream()
                        .filter(finding -> !allowed.covers(finding, rule.subjectIsVictim()))
                        .toList(),
                scope);
    }

    /** Returns the findings in the same order, each with the totals over its time span and its query for evidence. */
    List<Finding> withTotalsAndEvidence(Rule rule, List<Finding> findings, Scope scope) {
        List<Finding> completed = new ArrayList<>(findings);
        Optional<String> totals = findings.isEmpty() ? Optional.empty() : rule.totalsSql(engine.tables(), allowed);
        for (int first = 0; totals.isPresent() && first < findings.size(); first += FINDINGS_PER_QUERY) {
            addTotals(
                    rule,
                    totals.get(),
                    completed.subList(first, Math.min(findings.size(), first + FINDINGS_PER_QUERY)),
                    scope);
        }
        return completed.stream()
                .map(finding -> rule.withEvidence(finding, scope))
                .toList();
    }

    private void addTotals(Rule rule, String totalsSql, List<Finding> findings, Scope scope) {
        String spans = IntStream.range(0, findings.size())
                .mapToObj(id -> "(%s, %s, %s, %s, %s)"
                        .formatted(
                                id,
                                SqlText.literal(findings.get(id).subject()),
                                SqlText.literal(Objects.requireNonNullElse(
                                        findings.get(id).target(), "")),
                                SqlText.literal(findings.get(id).start()),
                                SqlText.literal(findings.get(id).end())))
                .collect(Collectors.joining(", "));
        QueryScope scopeOfAll = rule.inputScope(
                scope,
                findings.stream()
                        .map(Finding::start)
                        .min(Comparator.naturalOrder())
                        .orElseThrow(),
                findings.stream()
                        .map(Finding::end)
                        .max(Comparator.naturalOrder())
                        .orElseThrow());
        String sql =
                "WITH finding AS (SELECT * FROM (VALUES " + spans + ") AS spans(id, subject, target, since, until))\n"
                        + "SELECT * FROM (\n" + totalsSql + "\n) AS totals";
        run(rule, scopeOfAll, sql, rows -> {
            while (rows.next()) {
                Map<String, Object> totals = valuesOf(rows);
                if (!(totals.remove("id") instanceof Long id) || id < 0 || id >= findings.size()) {
                    throw new TracevaultException("its totals need the column id of the table finding");
                }
                totals.replaceAll((name, value) -> normalize(value));
                findings.set(id.intValue(), findings.get(id.intValue()).withTotals(totals));
            }
            return findings;
        });
    }

    private List<Finding> run(Rule rule, QueryScope scope, String sql, Function<QueryResult, List<Finding>> reader) {
        try (QueryResult rows = engine.query(ScopeComment.prepend(scope, sql), TimeRange.ALL)) {
            List<Finding> findings = reader.apply(rows);
            notes.addAll(rows.notes());
            return findings;
        } catch (KeyUnavailableException | StaleSnapshotException e) {
            throw e;
        } catch (TracevaultException | IllegalArgumentException e) {
            throw new TracevaultException("the rule " + rule.name() + " failed: " + e.getMessage(), e);
        }
    }

    private static List<Finding> mergeHits(Rule rule, QueryResult rows, TimeRange range) {
        Instant from = Objects.requireNonNullElse(range.from(), Instant.MIN);
        Duration maxGap = rule.maxGap();
        List<Finding> findings = new ArrayList<>();
        Map<Finding.Key, Integer> latestIndexByKey = new HashMap<>();
        while (rows.next()) {
            Finding hit = hitOf(rule, valuesOf(rows));
            if (hit.end().isBefore(from) || rule.endsAfterRange(range, hit.end())) {
                continue;
            }
            Integer index = latestIndexByKey.get(hit.key());
            if (index != null && hit.isSameEpisode(findings.get(index), maxGap)) {
                findings.set(index, findings.get(index).mergedWith(hit));
            } else if (findings.size() == MAX_FINDINGS) {
                throw new TracevaultException(
                        "it has over " + MAX_FINDINGS + " findings; raise its thresholds, or narrow the time range");
            } else {
                latestIndexByKey.put(hit.key(), findings.size());
                findings.add(hit);
            }
        }
        return findings;
    }

    /** The current row's values by column name, without those that are NULL. */
    private static Map<String, Object> valuesOf(QueryResult rows) {
        List<ResultColumn> columns = rows.columns();
        Map<String, Object> values = new LinkedHashMap<>();
        for (int index = 0; index < columns.size(); index++) {
            Object value = rows.value(index);
            if (value != null) {
                values.put(columns.get(index).name().toLowerCase(Locale.ROOT), value);
            }
        }
        return values;
    }

    private static Finding hitOf(Rule rule, Map<String, Object> values) {
        if (!(values.get("ts") instanceof Instant start)
                || !(values.getOrDefault("end_ts", start) instanceof Instant end)) {
            throw new TracevaultException("its columns ts and end_ts must be timestamps");
        }
        Map<String, Object> numbers = new LinkedHashMap<>(values);
        numbers.keySet().removeAll(STANDARD_COLUMNS);
        numbers.replaceAll((name, value) -> normalize(value));
        return new Finding(
                rule.name(),
                values.get("severity") instanceof String word ? Severity.named(word) : rule.severity(),
                start,
                end.isBefore(start) ? start : end,
                String.valueOf(values.get("subject")),
                Objects.toString(values.get("target"), null),
                numbers,
                rule.technique(),
                "");
    }

    /**
     * Converts a value to a Long, a Double or a String, so that it is equal whichever engine computed it, and after it
     * has been stored as JSON.
     */
    static Object normalize(Object value) {
        if (!(value instanceof Number number) || !Double.isFinite(number.doubleValue())) {
            return value.toString();
        }
        if (number.doubleValue() == (double) number.longValue()) {
            return number.longValue();
        }
        return number.doubleValue();
    }
}
