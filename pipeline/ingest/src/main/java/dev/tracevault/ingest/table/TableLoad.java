package dev.tracevault.ingest.table;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.EmptyPipes;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.input.OversizeException;
import dev.tracevault.text.BadTextException;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Reads files into a reference table, in one commit: all of them, or none if one cannot be read. */
public final class TableLoad {
    /**
     * The files are held in memory, because types are inferred first and a pipe can be read only once. Decoding them
     * takes up to five times their size.
     */
    private static final int MAX_BYTES =
            (int) Math.min(256, (Runtime.getRuntime().maxMemory() / 8) >> 20) << 20;

    private final Supplier<Vault> vaults;
    private final IngestOptions options;
    private final TableOptions table;

    /** The vault is asked for only once every file has been read, so that a mistake creates nothing. */
    public TableLoad(Supplier<Vault> vaults, IngestOptions options, TableOptions table) {
        this.vaults = vaults;
        this.options = options;
        this.table = table;
    }

    /**
     * Loads files, folders, globs, and {@code -} for standard input.
     *
     * @throws dev.tracevault.model.TracevaultException if nothing was committed
     */
    public IngestSummary run(List<String> paths, InputStream standardInput) {
        List<InputReport> refused = new ArrayList<>();
        BiConsumer<String, String> refuse = (name, problem) -> refused.add(InputReport.unreadable(name, problem));
        List<TableInput> inputs;
        try (InputFinder finder = new InputFinder(refuse, options.sealedKeys(), options.threads())) {
            List<Input> found = finder.find(paths, standardInput);
            // Empty input is refused when it would replace a table, since it is more likely a failed export than what
            // the user wants.
            inputs = parse(table.replace() ? found : EmptyPipes.excludedFrom(found), refuse);
        }
        if (!refused.isEmpty() || inputs.isEmpty()) {
            return IngestSummary.ofRefused(refused);
        }
        Vault vault = vaults.get();
        while (true) {
            try (IngestCommit commit = new IngestCommit(vault, options.sensor())) {
                Optional<IngestSummary> summary = new TableAttempt(commit, table).run(inputs);
                if (summary.isPresent()) {
                    return summary.get();
                }
            }
        }
    }

    private List<TableInput> parse(List<Input> found, BiConsumer<String, String> refuse) {
        List<TableInput> inputs = new ArrayList<>();
        int bytesLeft = MAX_BYTES;
        for (Input input : found) {
            try {
                byte[] content = readAll(input, bytesLeft);
                bytesLeft -= content.length;
                inputs.add(new TableInput(
                        input,
                        content,
                        new TableFile(
                                content, table, options.decoding().localTimes().zoneOrUtc())));
            } catch (IOException e) {
                refuse.accept(
                        input.name(),
                        e instanceof BadTextException ? requireNonNull(e.getMessage()) : InputFinder.explain(e));
            } catch (OversizeException e) {
                refuse.accept(input.name(), e.reason());
            }
        }
        return inputs;
    }

    private static byte[] readAll(Input input, int limit) throws IOException {
        try (OpenContent content = input.open(bytes -> {})) {
            if (content.size() <= limit) {
                byte[] all = new ContentStream(content).readNBytes(limit + 1);
                if (all.length <= limit) {
                    return all;
                }
            }
        }
        throw new BadTextException("one command loads at most " + (MAX_BYTES >> 20)
                + " MiB after decompression (an eighth of the heap, up to 256 MiB); split the table, and load the"
                + " parts one after another");
    }
}
