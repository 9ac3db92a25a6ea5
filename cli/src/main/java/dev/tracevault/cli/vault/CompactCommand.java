package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.vault.Compaction;
import dev.tracevault.vault.RewriteSummary;
import dev.tracevault.vault.Vault;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Merge small files, and store where observers overlap. Safe beside running queries and writers.")
public final class CompactCommand implements Subcommand {
    @Option(names = "--dry-run", description = "Only say what would be done.")
    private boolean dryRun;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) {
        Vault opened = vault.open(console);
        RewriteSummary done = Compaction.run(opened, 2, dryRun);
        console.tell(done.removedFiles() == 0 ? "Nothing to merge." : describe(done, dryRun));
        if (Compaction.updateDerivedData(opened, dryRun)) {
            console.tell((dryRun ? "Would store" : "Stored") + " where observers overlap.");
        }
        return ExitStatus.DONE;
    }

    public static String describe(RewriteSummary done, boolean dryRun) {
        return (dryRun ? "Would merge " : "Merged ") + Units.count(done.removedFiles(), "file") + " ("
                + Units.bytes((double) done.removedBytes()) + ") into " + Units.count(done.addedFiles())
                + (dryRun ? "." : " (" + Units.bytes((double) done.addedBytes()) + ").");
    }
}
