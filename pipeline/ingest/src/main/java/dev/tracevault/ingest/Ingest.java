package dev.tracevault.ingest;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.InputFormats;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Archives;
import dev.tracevault.ingest.input.ContentGoneException;
import dev.tracevault.ingest.input.EmptyPipes;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.input.OversizeException;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads inputs into a vault, in one commit. */
public final class Ingest {
    private final Supplier<Vault> vaults;
    private final IngestOptions options;
    private final Progress progress;
    private final @Nullable Tasks cluster;

    /** The vault is asked for only once some input is readable, so that a mistyped name creates nothing. */
    public Ingest(Supplier<Vault> vaults, IngestOptions options, Progress progress) {
        this(vaults, options, progress, null);
    }

    /** With a cluster, its tasks do the reading and writing. */
    public Ingest(Supplier<Vault> vaults, IngestOptions options, Progress progress, @Nullable Tasks cluster) {
        this.cluster = cluster;
        this.vaults = vaults;
        this.options = options;
        this.progress = progress;
    }

    /**
     * Ingests files, folders, globs, and {@code -} for standard input. An empty pipe is left out of the summary.
     *
     * @throws TracevaultException if nothing was committed
     */
    public IngestSummary run(List<String> paths, InputStream standardInput) {
        return run(
                paths, (finder, files) -> EmptyPipes.excludedFrom(finder.find(files, standardInput)), oversize -> {});
    }

    /**
     * Ingests one stream, under this name.
     *
     * @throws OversizeException if it is past a limit, such as {@code maxBytes} once decompressed
     */
    public IngestSummary run(String name, InputStream content, long maxBytes) {
        return run(List.of(), (finder, none) -> List.of(finder.stream(name, content, maxBytes)), oversize -> {
            throw oversize;
        });
    }

    private IngestSummary run(
            List<String> arguments,
            BiFunction<InputFinder, List<String>, List<Input>> finding,
            Consumer<OversizeException> onOversize) {
        List<InputReport> refused = new ArrayList<>();
        BiConsumer<String, String> refuse = (name, problem) -> refused.add(InputReport.unreadable(name, problem));
        BiConsumer<Input, OversizeException> refuseOversize = (input, oversize) -> {
            onOversize.accept(oversize);
            refuse.accept(input.name(), oversize.reason());
        };
        try (InputFinder finder = new InputFinder(refuse, options.sealedKeys(), options.threads());
                Archives archives = new Archives(arguments, refuse, refuseOversize)) {
            List<Input> inputs = archives.unpack(finding.apply(finder, archives.paths()));
            return commit(recognise(inputs, options.decoding(), refuse, refuseOversize), refused, refuseOversize);
        }
    }

    private IngestSummary commit(
            List<Recognised> inputs, List<InputReport> refused, BiConsumer<Input, OversizeException> refuseOversize) {
        if (inputs.isEmpty()) {
            return IngestSummary.ofRefused(refused);
        }
        Vault vault = vaults.get();
        while (!inputs.isEmpty()) {
            IngestAttempt attempt = new IngestAttempt(vault, options, progress, cluster);
            Optional<IngestSummary> summary;
            try {
                summary = attempt.run(inputs);
            } catch (ContentGoneException e) {
                if (cluster != null || !allRepeatable(inputs)) {
                    throw e;
                }
                continue; // The next attempt cannot open that file, and reports it.
            } catch (OversizeException e) {
                // The oversized input's rows are already mixed with the others', so those are read again without it.
                Recognised culprit =
                        attempt.beingRead().filter(inputs::contains).orElseThrow(() -> e);
                refuseOversize.accept(culprit.input(), e);
                List<Recognised> unread = inputs.subList(inputs.indexOf(culprit), inputs.size());
                unread.remove(0);
                // Check the remaining inputs now, so that each oversized file does not restart the ingest.
                unread.removeIf(later -> refusesOversize(later.input(), refuseOversize));
                if (!allRepeatable(inputs)) {
                    throw new TracevaultException(
                            culprit.input().name() + ": " + e.reason() + ". Nothing was committed", e);
                }
                continue;
            }
            if (summary.isPresent()) {
                return summary.get().withRefused(refused);
            }
            if (!allRepeatable(inputs)) {
                throw new TracevaultException(
                        "another ingest has just committed what may be the same data, and a pipe cannot be read twice to compare; nothing was committed. Run the command again");
            }
        }
        return IngestSummary.ofRefused(refused);
    }

    private static boolean refusesOversize(Input input, BiConsumer<Input, OversizeException> refuse) {
        if (!input.isRepeatable()) {
            return false;
        }
        try {
            input.decompressToNowhere();
        } catch (OversizeException e) {
            refuse.accept(input, e);
            return true;
        } catch (IOException damaged) {
            // The next attempt keeps what comes before the damage, and reports it.
        }
        return false;
    }

    static boolean allRepeatable(List<Recognised> inputs) {
        return inputs.stream().allMatch(recognised -> recognised.input().isRepeatable());
    }

    /** Puts inputs in time order, so that rotated files make one stream whatever their names. */
    static List<Recognised> recognise(
            List<Input> inputs,
            DecodingOptions decoding,
            BiConsumer<String, String> refuse,
            BiConsumer<Input, OversizeException> refuseOversize) {

        List<Recognised> recognised = new ArrayList<>();
        for (Input input : inputs) {
            try {
                Optional<Recognised> match = InputFormats.recognise(input, decoding);
                if (match.isPresent()) {
                    recognised.add(match.get());
                } else {
                    refuse.accept(input.name(), Lookalikes.explain(input.head()));
                }
            } catch (IOException e) {
                refuse.accept(input.name(), InputFinder.explain(e));
            } catch (ContentGoneException e) {
                refuse.accept(input.name(), e.reason());
            } catch (OversizeException e) {
                refuseOversize.accept(input, e);
            }
        }
        Recognised.putInOrder(recognised);
        return recognised;
    }
}
