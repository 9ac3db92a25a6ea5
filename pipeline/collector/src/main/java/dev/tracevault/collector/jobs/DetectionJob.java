package dev.tracevault.collector.jobs;

import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.derived.NewRows;
import dev.tracevault.query.internal.derived.StoredFindings;
import dev.tracevault.query.internal.detect.Detections;
import dev.tracevault.query.internal.detect.Detector;
import dev.tracevault.query.internal.detect.Finding;
import dev.tracevault.query.internal.detect.FindingStore;
import dev.tracevault.query.internal.detect.Rule;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.log.Snapshot;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs the rules around the rows that are new, and stores what they find in the commit that records how far it got. */
public final class DetectionJob {
    private static final String READER = "findings";

    private final Detections detections;
    private final int threads;
    private final Consumer<String> log;

    private DetectionJob(Detections detections, int threads, Consumer<String> log) {
        this.detections = detections;
        this.threads = threads;
        this.log = log;
    }

    /**
     * Checks the rules, so that a mistake in a user's rule stops the start. On a vault where it has never run, the job
     * begins with the next commit.
     */
    public static ScheduledJob prepare(Vault vault, Detections detections, int threads, Consumer<String> log) {
        try (Engine engine = EmbeddedEngine.open(vault, threads)) {
            detections.findAll(engine, new TimeRange(null, Instant.EPOCH));
        }
        DetectionJob detecting = new DetectionJob(detections, threads, log);
        vault.untilCommitted(transaction -> {
            StoredFindings.define(vault, transaction, detections);
            return transaction.base().seenBy(READER).isEmpty() ? transaction.takeUnseen(READER) : transaction.base();
        });
        return new ScheduledJob("Detecting", detecting::run);
    }

    private void run(Vault vault) {
        NewRows.take(vault, READER, (transaction, unseen) -> {
            Map<Rule, List<Finding>> found = new LinkedHashMap<>();
            try (Engine engine = EmbeddedEngine.open(vault, threads)) {
                Detector detector = detections.on(engine);
                for (Rule rule : detections.rules()) {
                    found.put(rule, find(detector, rule, unseen));
                }
                int added = FindingStore.add(vault, transaction, detector, found);
                if (added > 0) {
                    log.accept(added == 1 ? "There is a new finding." : "There are " + added + " new findings.");
                }
            }
        });
    }

    /**
     * A rule that fails is skipped with a warning. It would fail on the same rows again, and must not hold up the other
     * rules.
     */
    private List<Finding> find(Detector detector, Rule rule, Snapshot unseen) {
        try {
            return StoredFindings.rangesFor(
                            rule, unseen.changesSince(unseen.seenBy(READER).orElse(0)))
                    .stream()
                    .flatMap(range -> detector.find(rule, Scope.of(range)).stream())
                    .toList();
        } catch (KeyUnavailableException | StaleSnapshotException e) {
            throw e;
        } catch (TracevaultException e) {
            // The exception's message is left out, as it may quote a protected value.
            log.accept("Warning: the rule " + rule.name()
                    + " failed on this roll, which it has left unjudged; 'tracevault detect " + rule.name()
                    + "' shows why");
            return List.of();
        }
    }
}
