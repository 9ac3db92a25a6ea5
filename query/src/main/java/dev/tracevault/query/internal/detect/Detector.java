package dev.tracevault.query.internal.detect;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.QueryResult;
import dev.tracevault.query.internal.TimeRange;
import dev.tracevault.vault.internal.StaleSnapshotException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Runs a rule, and joins the rows that it gives into findings. */
public record Detector(Engine engine, AllowList allowed) {
    private static final int MAX_FINDINGS = 100_000;
    private static final Set<String> OWN_COLUMNS = Set.of("subject", "target", "ts", "end_ts", "severity");

    /** Empty if the vault lacks the rule's reference tables. */
    public Optional<String> sql(Rule rule) {
        return rule.sql(engine.tables(), allowed);
    }

    /** What windows that end in the range find, in no particular order. */
    public List<Finding> find(Rule rule, TimeRange range) {
        Optional<String> sql = sql(rule);
        if (sql.isEmpty()) {
            return List.of();
        }
        try (QueryResult rows = engine.query(
                "SELECT * FROM (\n" + sql.get() + "\n) AS hits WHERE subject IS NOT NULL ORDER BY ts",
                rule.withLeadIn(range))) {
            return join(rule, rows, Objects.requireNonNullElse(range.from(), Instant.MIN)).stream()
                    .filter(finding -> !allowed.covers(finding, rule.isAboutVictim()))
                    .map(rule::withEvidence)
                    .toList();
        } catch (KeyUnavailableException | StaleSnapshotException e) {
            throw e;
        } catch (TracevaultException | IllegalArgumentException e) {
            throw new TracevaultException("the rule " + rule.name() + " failed: " + e.getMessage(), e);
        }
    }

    private static List<Finding> join(Rule rule, QueryResult rows, Instant from) {
        List<String> columns = rows.columnNames().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        Duration gap = rule.gap();
        List<Finding> findings = new ArrayList<>();
        Map<Finding.Topic, Integer> latest = new HashMap<>();
        while (rows.next()) {
            Finding hit = hitOf(rule, columns, rows);
            if (hit.end().isBefore(from)) {
                continue;
            }
            Integer place = latest.get(hit.topic());
            if (place != null && hit.continues(findings.get(place), gap)) {
                findings.set(place, findings.get(place).with(hit));
            } else if (findings.size() == MAX_FINDINGS) {
                throw new TracevaultException(
                        "it has over " + MAX_FINDINGS + " findings; raise its thresholds, or narrow the time range");
            } else {
                latest.put(hit.topic(), findings.size());
                findings.add(hit);
            }
        }
        return findings;
    }

    private static Finding hitOf(Rule rule, List<String> columns, QueryResult rows) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (int index = 0; index < columns.size(); index++) {
            Object value = rows.value(index);
            if (value != null) {
                values.put(columns.get(index), value);
            }
        }
        if (!(values.get("ts") instanceof Instant start)
                || !(values.getOrDefault("end_ts", start) instanceof Instant end)) {
            throw new TracevaultException("its columns ts and end_ts must be timestamps");
        }
        Map<String, Object> numbers = new LinkedHashMap<>(values);
        numbers.keySet().removeAll(OWN_COLUMNS);
        numbers.replaceAll((name, value) -> plain(value));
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

    /** The same on every engine, and once it has been stored. */
    static Object plain(Object value) {
        if (!(value instanceof Number number) || !Double.isFinite(number.doubleValue())) {
            return value.toString();
        }
        if (number.doubleValue() == (double) number.longValue()) {
            return number.longValue();
        }
        return number.doubleValue();
    }
}
