package dev.tracevault.cli.ingest;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.Ingest;
import dev.tracevault.ingest.Replace;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.table.TableLoad;
import dev.tracevault.ingest.table.TableOptions;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.vault.Vault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One ingest as the user sees it: progress, notices about keys, and the summary. */
final class Ingestion {
    private final Console console;
    private final Path vaultFolder;
    private final List<String> vaultArguments;
    private final Keystore keystore;
    private @Nullable Vault opened;
    private volatile Consumer<String> notices;
    private volatile ProgressMeter.Reading reading = new ProgressMeter.Reading(0, -1);

    /** {@code vaultArguments} name the vault in the commands that the summary suggests. */
    Ingestion(Console console, Path vaultFolder, List<String> vaultArguments) {
        this.vaultArguments = vaultArguments;
        this.console = console;
        this.vaultFolder = vaultFolder;
        this.notices = console::tell;
        this.keystore = VaultOption.unlocked(console, VaultOption.keystore(console, line -> notices.accept(line)));
    }

    Keystore keystore() {
        return keystore;
    }

    /** Returns the exit status. */
    int run(List<String> paths, IngestOptions options) {
        return run(paths, options, null);
    }

    /** Returns the exit status. */
    int run(List<String> paths, IngestOptions options, @Nullable Tasks cluster) {
        return run(paths, vaults -> new Ingest(vaults, options, this::show, cluster).run(paths, console.in()));
    }

    /** Returns the exit status. */
    int replace(List<String> paths, IngestOptions options, boolean resetsOptions, @Nullable Tasks cluster) {
        return run(paths, vaults -> new Replace(vaults, options, resetsOptions, this::show, cluster)
                .ofFiles(paths, console.in()));
    }

    /** Returns the exit status. */
    int replaceFromEvidence(List<Long> sourceIds, IngestOptions options, boolean resetsOptions) {
        Replace replace =
                new Replace(() -> opened = Vault.open(vaultFolder, keystore), options, resetsOptions, this::show, null);
        return run(
                sourceIds.stream().map(InputReport::nameOfEvidence).toList(), unused -> replace.ofEvidence(sourceIds));
    }

    /** Returns the exit status. */
    int load(List<String> paths, IngestOptions options, TableOptions table) {
        return run(paths, vaults -> new TableLoad(vaults, options, table).run(paths, console.in()));
    }

    private void show(long doneBytes, long totalBytes) {
        reading = new ProgressMeter.Reading(doneBytes, totalBytes);
    }

    private int run(List<String> inputs, Function<Supplier<Vault>, IngestSummary> ingest) {
        long startNanos = System.nanoTime();
        IngestSummary summary;
        try (ProgressMeter meter = ProgressMeter.ofBytes(console, "Ingesting", () -> reading)) {
            notices = meter::tell;
            summary = ingest.apply(() -> opened = Vault.openOrCreate(vaultFolder, keystore));
            Optional.ofNullable(opened).ifPresent(KeptResults::catchUp);
        }
        if (summary.inputs().isEmpty()) {
            console.tell("The input is empty; nothing to do.");
            return ExitStatus.DONE;
        }
        SummaryText.lines(
                        summary,
                        Duration.ofNanos(System.nanoTime() - startNanos),
                        new ReplaceCommandText(inputs, vaultArguments))
                .forEach(console::tell);
        if (!summary.anyRead()) {
            return ExitStatus.FAILED;
        }
        return summary.anyProblem() ? ExitStatus.DONE_WITH_PROBLEMS : ExitStatus.DONE;
    }
}
