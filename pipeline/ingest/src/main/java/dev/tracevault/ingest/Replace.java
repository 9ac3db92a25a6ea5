package dev.tracevault.ingest;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.distributed.DistributedDriver;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Archives;
import dev.tracevault.ingest.input.EmptyPipes;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.input.OversizeException;
import dev.tracevault.ingest.replace.Rebuild;
import dev.tracevault.ingest.replace.Replacement;
import dev.tracevault.ingest.replace.Rereader;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.StaleSnapshotException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads sources again and swaps their rows, in one commit. */
public final class Replace {
    private final Supplier<Vault> vaults;
    private final IngestOptions options;
    private final boolean resetsOptions;
    private final Progress progress;
    private final @Nullable Tasks cluster;

    /**
     * With a cluster, its tasks read the files and write the rows.
     *
     * @param resetsOptions whether an option that is not given takes its default, and not the source's stored value
     */
    public Replace(
            Supplier<Vault> vaults,
            IngestOptions options,
            boolean resetsOptions,
            Progress progress,
            @Nullable Tasks cluster) {
        this.vaults = vaults;
        this.options = options;
        this.resetsOptions = resetsOptions;
        this.progress = progress;
        this.cluster = cluster;
    }

    /**
     * Replaces the sources that these files, folders, globs or pipes hold. An input that is not known is ingested.
     *
     * @throws TracevaultException if nothing was committed
     */
    public IngestSummary ofFiles(List<String> paths, InputStream standardInput) {
        List<InputReport> refused = new ArrayList<>();
        BiConsumer<String, String> refuse = (name, problem) -> refused.add(InputReport.unreadable(name, problem));
        BiConsumer<Input, OversizeException> refuseOversize =
                (input, oversize) -> refuse.accept(input.name(), oversize.reason());
        try (InputFinder finder = new InputFinder(refuse, options.sealedKeys(), options.threads());
                Archives archives = new Archives(paths, refuse, refuseOversize)) {
            List<Recognised> inputs = Ingest.recognise(
                    archives.unpack(EmptyPipes.excludedFrom(finder.find(archives.paths(), standardInput))),
                    options.decoding(),
                    refuse,
                    refuseOversize);
            if (inputs.isEmpty()) {
                return IngestSummary.ofRefused(refused);
            }
            if (cluster != null && !Ingest.allRepeatable(inputs)) {
                throw new TracevaultException("a cluster cannot read a pipe; save it first, or use --engine local");
            }
            Vault vault = vaults.get();
            try (Transaction pipes = vault.begin(null)) {
                List<Recognised> files = SealedCopy.ofAll(
                        inputs,
                        pipes,
                        options.threads(),
                        (input, e) -> refuse.accept(input.input().name(), InputFinder.explain(e)));
                long totalBytes = files.stream()
                        .mapToLong(file -> file.input().storedBytes())
                        .sum();
                return untilCommitted(vault, totalBytes, attempt -> attempt.ofFiles(files))
                        .withRefused(refused);
            }
        } catch (OversizeException e) {
            throw new TracevaultException("an input cannot be read, as " + e.reason() + ". Nothing was changed", e);
        }
    }

    /**
     * Replaces sources from their kept evidence. That is always read on this machine.
     *
     * @throws TracevaultException if nothing was committed
     */
    public IngestSummary ofEvidence(List<Long> sourceIds) {
        return untilCommitted(vaults.get(), -1, attempt -> attempt.ofEvidence(sourceIds));
    }

    /** Adds to a repair the rows that evidence gives in the place of the files that it would leave set aside. */
    public static Rebuild.Result rebuildFromEvidence(Vault vault, Transaction repair, int threads) {
        try (Workers workers = new Workers(threads)) {
            return Rebuild.fromEvidence(
                    vault,
                    repair,
                    new IngestOptions(DecodingOptions.DEFAULTS, null, threads),
                    locally(workers, threads, bytes -> {}));
        } catch (CompletionException e) {
            throw Workers.causeOf(e);
        }
    }

    static Rereader locally(Executor workers, int threads, LongConsumer progress) {
        return new Rereader(
                (commit, chosen) -> new LocalDriver(commit, chosen, workers), workers, threads, progress, true);
    }

    private IngestSummary untilCommitted(
            Vault vault, long totalBytes, Function<Replacement, Optional<IngestSummary>> work) {
        while (true) {
            AtomicLong done = new AtomicLong();
            LongConsumer advance = bytes -> {
                long sum = done.addAndGet(bytes);
                progress.advanced(totalBytes < 0 ? sum : Math.min(sum, totalBytes), totalBytes);
            };
            try (Transaction transaction = vault.begin(null);
                    Workers workers = new Workers(options.threads())) {
                Optional<IngestSummary> summary = work.apply(new Replacement(
                        vault,
                        transaction,
                        options,
                        resetsOptions,
                        locally(workers, options.threads(), bytes -> {}),
                        rereader(workers, advance)));
                if (summary.isPresent()) {
                    return summary.get();
                }
            } catch (StaleSnapshotException overtaken) {
                // The next attempt sees the newer snapshot.
            } catch (CompletionException e) {
                throw Workers.causeOf(e);
            }
        }
    }

    private Rereader rereader(Executor workers, LongConsumer advance) {
        Tasks tasks = cluster;
        return tasks == null
                ? locally(workers, options.threads(), advance)
                : new Rereader(
                        (commit, chosen) -> new DistributedDriver(tasks, commit, chosen),
                        workers,
                        options.threads(),
                        advance,
                        false);
    }
}
