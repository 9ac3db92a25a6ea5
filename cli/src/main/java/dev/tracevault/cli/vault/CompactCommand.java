package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.cli.output.Units;
import dev.tracevault.vault.Compaction;
import dev.tracevault.vault.Indexing;
import dev.tracevault.vault.RewriteSummary;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Merge small files, add missing indexes and summaries, and store where observers overlap.",
            "Safe beside queries and writers, and to interrupt."
        })
public final class CompactCommand implements Subcommand {
    private static final int MIN_FILES = 2;

    @Option(names = "--dry-run", description = "Only say what would be done.")
    private boolean dryRun;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) {
        Vault opened = vault.open(console);
        if (Compaction.dropStoredTotals(opened, dryRun)) {
            console.tell((dryRun ? "Would remove" : "Removed")
                    + " the stored rows of totals, which is now a view of flows.");
        }
        index(opened, console);
        RewriteSummary done = Compaction.run(opened, MIN_FILES, dryRun);
        console.tell(done.removedFiles() == 0 ? "Nothing to merge." : describe(done, dryRun));
        if (Compaction.updateDerivedData(opened, dryRun)) {
            console.tell((dryRun ? "Would store" : "Stored") + " where observers overlap.");
        }
        return ExitStatus.DONE;
    }

    private void index(Vault opened, Console console) {
        List<DataFile> files = Indexing.remaining(opened, opened.snapshot(), MIN_FILES);
        if (files.isEmpty()) {
            return;
        }
        long totalBytes = files.stream().mapToLong(DataFile::bytes).sum();
        if (dryRun) {
            console.tell(describeIndexing(files.size(), totalBytes, true));
            return;
        }
        AtomicLong doneBytes = new AtomicLong();
        RewriteSummary done;
        try (ProgressMeter unused = ProgressMeter.ofBytes(
                console, "Indexing", () -> new ProgressMeter.Reading(doneBytes.get(), totalBytes))) {
            done = Indexing.run(opened, MIN_FILES, doneBytes::set);
        }
        console.tell(describeIndexing(done.removedFiles(), done.removedBytes(), false));
    }

    public static String describeIndexing(long files, long bytes, boolean dryRun) {
        return (dryRun ? "Would add" : "Added") + " indexes and summaries to " + Units.count(files, "file") + " ("
                + Units.bytes((double) bytes) + ").";
    }

    public static String describe(RewriteSummary done, boolean dryRun) {
        return (dryRun ? "Would merge " : "Merged ") + Units.count(done.removedFiles(), "file") + " ("
                + Units.bytes((double) done.removedBytes()) + ") into " + Units.count(done.addedFiles())
                + (dryRun ? "." : " (" + Units.bytes((double) done.addedBytes()) + ").");
    }
}
