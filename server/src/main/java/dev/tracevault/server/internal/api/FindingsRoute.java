package dev.tracevault.server.internal.api;

import dev.tracevault.query.internal.TimeRange;
import dev.tracevault.query.internal.detect.AllowList;
import dev.tracevault.query.internal.detect.Detections;
import dev.tracevault.query.internal.detect.Detector;
import dev.tracevault.query.internal.detect.Finding;
import dev.tracevault.query.internal.detect.FindingStore;
import dev.tracevault.query.internal.detect.Rule;
import dev.tracevault.server.internal.http.Refusal;
import dev.tracevault.server.internal.http.Role;
import dev.tracevault.server.internal.http.WebServer;
import dev.tracevault.vault.internal.Snapshot;
import dev.tracevault.vault.internal.Vault;
import io.javalin.http.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the rules find in a time range now, with the stored findings that they do not. */
final class FindingsRoute implements WebServer.Route {
    private static final int FINDING_BYTES = 1500;
    private static final int ENTRY_BYTES = 200;

    private final QueryRunner runner;
    private final Detections detections;
    private final int maxRows;
    private final Answers<List<Finding>> found = new Answers<>(findings -> FINDING_BYTES * findings.size());
    private final Answers<AllowList> allowLists =
            new Answers<>(list -> ENTRY_BYTES * list.entries().size());

    FindingsRoute(QueryRunner runner, Detections detections, int maxRows) {
        this.runner = runner;
        this.detections = detections;
        this.maxRows = maxRows;
    }

    @Override
    public void answer(Context request, Role role) {
        TimeRange range = Arguments.ofUrl(request).range();
        Vault vault = runner.vault(role);
        Snapshot snapshot = vault.snapshot();
        AllowList allowed = allowLists.get(
                role,
                snapshot,
                AllowList.TABLE,
                TimeRange.ALL,
                () -> runner.run(role, engine -> detections.on(engine).allowed()));
        List<Finding> findings = new ArrayList<>();
        List<String> errors = new ArrayList<>();
        for (Rule rule : detections.rules()) {
            try {
                String question = rule.name() + rule.sql(snapshot.tables(), allowed) + allowed;
                findings.addAll(found.get(
                        role,
                        snapshot,
                        question,
                        rule.withLeadIn(range),
                        () -> runner.runYielding(
                                () -> runner.open(role), () -> false, engine -> new Detector(engine, allowed)
                                        .find(rule, range))));
            } catch (Refusal e) {
                errors.add(rule.name() + ": " + e.getMessage());
            }
        }
        findings.addAll(detections.besides(
                findings,
                FindingStore.read(vault, snapshot, range).stream()
                        .map(FindingStore.Stored::finding)
                        .toList(),
                allowed));
        WebServer.answer(
                request,
                200,
                Map.of(
                        "findings",
                        findings.stream()
                                .sorted(Finding.WORST_FIRST)
                                .limit(maxRows)
                                .map(Finding::toJson)
                                .toList(),
                        "truncated",
                        findings.size() > maxRows,
                        "errors",
                        errors,
                        "rules",
                        detections.rules().stream().collect(Collectors.toMap(Rule::name, Rule::description))));
    }
}
