package dev.tracevault.ingest;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.commit.EvidenceKeeper;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputOutcome;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.commit.NewRecordReader;
import dev.tracevault.ingest.distributed.DistributedDriver;
import dev.tracevault.ingest.format.Driver;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.format.TrafficFormat;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.replace.Rebuild;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.StaleSnapshotException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One try at reading inputs and committing their rows, on the vault as it is when the try begins. */
final class IngestAttempt {
    private final Vault vault;
    private final IngestOptions options;
    private final Progress progress;
    private final @Nullable Tasks cluster;
    private final List<InputReport> unopened = new ArrayList<>();
    private @Nullable Recognised beingRead;
    private long doneBytes;
    private long totalBytes;

    IngestAttempt(Vault vault, IngestOptions options, Progress progress, @Nullable Tasks cluster) {
        this.vault = vault;
        this.options = options;
        this.progress = progress;
        this.cluster = cluster;
    }

    /** The result is empty, and nothing is committed, if another writer got in the way. See {@link IngestCommit#commit}. */
    Optional<IngestSummary> run(List<Recognised> inputs) {
        boolean areFiles =
                inputs.stream().allMatch(recognised -> recognised.input().isRepeatable());
        totalBytes = areFiles
                ? inputs.stream()
                        .mapToLong(recognised -> recognised.input().storedBytes())
                        .sum()
                : -1;
        try (IngestCommit commit = new IngestCommit(vault, options.sensor());
                Workers workers = new Workers(options.threads())) {
            List<Recognised> readable = inputs;
            Rebuild.Result rebuilt = Rebuild.Result.NONE;
            if (Rebuild.hasWork(commit.stored()) && (areFiles || cluster == null)) {
                readable = SealedCopy.ofAll(inputs, commit.transaction(), options.threads(), this::reportUnopened);
                rebuilt = Rebuild.fromFiles(
                        vault,
                        commit.transaction(),
                        readable,
                        options,
                        Replace.locally(workers, options.threads(), bytes -> {}));
                if (!rebuilt.restored().isEmpty()) {
                    commit.noteDeletions();
                }
            }
            EvidenceKeeper keeper = options.keepEvidence() ? new EvidenceKeeper(commit, options.threads()) : null;
            decode(readable, commit, keeper, workers);
            if (keeper != null) {
                keeper.writeRows(commit.outcomes());
            }
            Rebuild.Result result = rebuilt;
            return commit.commit(workers, areFiles)
                    .map(summary -> summary.withRefused(unopened).withRebuilt(result.restored(), result.failures()));
        } catch (StaleSnapshotException overtaken) {
            return Optional.empty();
        } catch (CompletionException e) {
            throw Workers.causeOf(e);
        }
    }

    /** After a failure, the input that was being read here, and not by a cluster's tasks. */
    Optional<Recognised> beingRead() {
        return Optional.ofNullable(beingRead);
    }

    private void decode(
            List<Recognised> inputs, IngestCommit commit, @Nullable EvidenceKeeper keeper, Executor workers) {
        NewRecordReader reader = new NewRecordReader(commit, options, workers, this::advance);
        Driver driver = cluster == null
                ? new LocalDriver(commit, options, workers)
                : new DistributedDriver(cluster, commit, options);
        for (Recognised input : driver.prepare(inputs, this::reportUnopened)) {
            beingRead = cluster == null ? input : null;
            try {
                InputOutcome outcome = reader.read(input, decoding(input, driver, keeper, commit.transaction()));
                if (keeper != null) {
                    keeper.offer(input, outcome);
                }
                commit.add(outcome);
            } catch (IOException e) {
                reportUnopened(input, e);
            }
        }
        beingRead = null;
        driver.finish();
    }

    private void reportUnopened(Recognised input, IOException failure) {
        unopened.add(InputReport.unreadable(input.input().name(), InputFinder.explain(failure)));
    }

    private NewRecordReader.Decoding decoding(
            Recognised input, Driver driver, @Nullable EvidenceKeeper keeper, Transaction transaction) {
        return new NewRecordReader.Decoding() {
            @Override
            public Input readable(boolean isReadTwice) throws IOException {
                if (keeper != null) {
                    return keeper.copy(input);
                }
                // A capture is read twice where it overlaps the next, so a pipe is first sealed into the staging area.
                boolean mayOverlap =
                        input.format() instanceof TrafficFormat && input.order().nextMicros() != Long.MAX_VALUE;
                return mayOverlap || isReadTwice
                        ? SealedCopy.of(input.input(), transaction, options.threads())
                        : input.input();
            }

            @Override
            public void decode(Input readable, Source source, Content content) {
                driver.read(input.readFrom(readable), source, content);
            }
        };
    }

    private synchronized void advance(long bytes) {
        doneBytes += bytes;
        progress.advanced(totalBytes < 0 ? doneBytes : Math.min(doneBytes, totalBytes), totalBytes);
    }
}
