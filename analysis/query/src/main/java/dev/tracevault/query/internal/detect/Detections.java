package dev.tracevault.query.internal.detect;

import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The rules to run, and the allow-list entries from the command line, to which the table {@code allowlist} is added.
 */
public record Detections(List<Rule> rules, AllowList allowed) {
    public static final String MASKED_NOTE =
            "The rules see only masks of addresses and names, so they may miss what the real values would show.";

    public static Detections standard() {
        return new Detections(List.copyOf(Rules.load(List.of()).values()), new AllowList(List.of()));
    }

    public Detector on(Engine engine) {
        return new Detector(engine, allowed.withTable(engine));
    }

    /** Runs every rule, and returns the findings with the most severe first. */
    public List<Finding> findAll(Engine engine, TimeRange range) {
        Detector detector = on(engine);
        return rules.stream()
                .flatMap(rule -> detector.find(rule, Scope.of(range)).stream())
                .sorted(Finding.WORST_FIRST)
                .toList();
    }

    /**
     * Returns the stored findings, except those that are now allowed or that were just found again. A stored finding
     * may come from a rule that is not in {@link #rules}.
     */
    public List<Finding> excludingFoundAndAllowed(List<Finding> found, List<Finding> stored, AllowList allowedNow) {
        Map<Finding.Key, List<Finding>> byKey = found.stream().collect(Collectors.groupingBy(Finding::key));
        return stored.stream()
                .filter(old -> {
                    Optional<Rule> rule = rules.stream()
                            .filter(known -> known.name().equals(old.rule()))
                            .findFirst();
                    Duration maxGap = rule.map(Rule::maxGap).orElse(Duration.ZERO);
                    return !allowedNow.covers(
                                    old, rule.map(Rule::subjectIsVictim).orElse(false))
                            && byKey.getOrDefault(old.key(), List.of()).stream()
                                    .noneMatch(fresh -> fresh.isSameEpisode(old, maxGap));
                })
                .toList();
    }
}
