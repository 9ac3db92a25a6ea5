package dev.tracevault.collector.jobs;

import dev.tracevault.io.Json;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.tables.Findings;
import dev.tracevault.query.internal.detect.Finding;
import dev.tracevault.query.internal.detect.FindingStore;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.Snapshot;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** Posts each stored finding at least once. Its URL is often a secret, so no message shows it. */
public final class Webhook {
    private static final String MARK = "webhook";
    private static final int FINDINGS_PER_POST = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final URI url;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();

    private Webhook(URI url) {
        this.url = url;
    }

    /** On a vault where it has never run, the job begins with the next finding. */
    public static ScheduledJob prepare(Vault vault, URI url) {
        Snapshot snapshot = vault.snapshot();
        if (snapshot.mark(MARK).isEmpty()) {
            markPosted(vault, newest(snapshot));
        }
        return new ScheduledJob("Posting to the webhook", new Webhook(url)::postNew);
    }

    private void postNew(Vault vault) {
        Snapshot snapshot = vault.snapshot();
        long posted = snapshot.mark(MARK).orElse(0);
        if (newest(snapshot) > posted) {
            List<Finding> findings = FindingStore.read(vault, snapshot, TimeRange.ALL).stream()
                    .filter(stored -> stored.foundMicros() > posted)
                    .map(FindingStore.Stored::finding)
                    .sorted(Finding.WORST_FIRST)
                    .toList();
            for (int start = 0; start < findings.size(); start += FINDINGS_PER_POST) {
                post(findings.subList(start, Math.min(findings.size(), start + FINDINGS_PER_POST)));
            }
            markPosted(vault, newest(snapshot));
        }
    }

    private void post(List<Finding> findings) {
        // Chat services show "text" as markup, so it holds nothing that an attacker wrote.
        String text = findings.stream()
                .map(finding -> finding.rule() + " (" + finding.severity() + ")")
                .distinct()
                .collect(Collectors.joining(", ", "tracevault found: ", ""));
        HttpRequest request = HttpRequest.newBuilder(url)
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(Map.of(
                        "text",
                        text,
                        "findings",
                        findings.stream().map(Finding::toJson).toList()))))
                .build();
        try {
            int status = client.sendAsync(request, HttpResponse.BodyHandlers.discarding())
                    .get(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .statusCode();
            if (status / 100 != 2) {
                throw new TracevaultException("it answered " + status);
            }
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            throw new TracevaultException("it cannot be reached ("
                    + Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName() + ")");
        }
    }

    private static long newest(Snapshot snapshot) {
        return snapshot.mark(Findings.TABLE.name()).orElse(0);
    }

    private static void markPosted(Vault vault, long foundMicros) {
        try (Transaction transaction = vault.begin(null)) {
            transaction.mark(MARK, foundMicros);
            transaction.commit();
        }
    }
}
