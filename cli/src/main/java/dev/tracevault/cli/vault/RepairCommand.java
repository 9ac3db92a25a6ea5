package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.ingest.Replace;
import dev.tracevault.ingest.replace.Rebuild;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Findings;
import dev.tracevault.query.internal.derived.KeptResults;
import dev.tracevault.query.internal.derived.StoredFindings;
import dev.tracevault.vault.Repair;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.Verification;
import dev.tracevault.vault.file.StaleSnapshotException;
import dev.tracevault.vault.log.Snapshot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Rebuild damaged or missing files, or set them aside so that queries answer without them.")
public final class RepairCommand implements Subcommand {
    @Option(names = "--dry-run", description = "Only say what would be done.")
    private boolean dryRun;

    @Option(
            names = "--give-up",
            arity = "0..*",
            paramLabel = "FILE",
            description = "Do without these set-aside files for good (default: all, and the rows of lost commits).")
    private @Nullable List<String> givenUp;

    @Option(
            names = "--restore-anyway",
            description = "Take back an intact file even if rows were forgotten, replaced or ingested meanwhile.")
    private boolean restoresAnyway;

    @Mixin
    private VaultOption vaultOption;

    @Override
    public int run(Console console) {
        Vault vault = vaultOption.open(console);
        RepairText text = new RepairText(console, dryRun);
        while (true) {
            Verification found = VerifyCommand.verify(console, vault);
            if (found.problems().isEmpty() && !DamageText.lacksRows(found.snapshot()) && givenUp == null) {
                console.tell("Nothing to repair.");
                return ExitStatus.DONE;
            }
            try (Transaction transaction = vault.beginRepair()) {
                Repair repair = Repair.plan(vault, transaction, found, restoresAnyway);
                giveUp(console, repair, transaction.base());
                if (!dryRun) {
                    repair.restoreFiles();
                }
                Rebuild.Result rebuilt = Replace.rebuildFromEvidence(
                        vault, transaction, Runtime.getRuntime().availableProcessors());
                List<String> results = new ArrayList<>(KeptResults.rebuildSetAside(vault, transaction));
                if (StoredFindings.rebuildSetAside(vault, transaction)) {
                    results.add(Findings.TABLE.name());
                }
                Snapshot after = transaction.staged(Runnable::run);
                if (dryRun || repair.commit()) {
                    text.tellDone(found, repair);
                    rebuilt.restored().forEach(line -> console.tell((dryRun ? "Would rebuild " : "Rebuilt ") + line));
                    results.forEach(table -> console.tell((dryRun ? "Would rebuild" : "Rebuilt") + " the table " + table
                            + " from the rows that it is derived from."));
                    rebuilt.failures().forEach(console::tell);
                    text.tellLeft(after, repair.refused());
                    transaction.warning().ifPresent(warning -> console.tell("Warning: " + warning));
                    if (!dryRun) {
                        KeptResults.catchUp(vault);
                    }
                    boolean isWhole = !DamageText.lacksRows(after)
                            && repair.unlisted().isEmpty()
                            && !found.snapshot().logDamage().hasGap();
                    return isWhole ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
                }
            } catch (StaleSnapshotException overtaken) {
                // The next attempt sees the newer snapshot.
            }
        }
    }

    /** Only what an earlier repair has set aside can be given up, so the user has seen what it holds. */
    private void giveUp(Console console, Repair repair, Snapshot base) {
        if (givenUp == null) {
            return;
        }
        if (givenUp.isEmpty()) {
            repair.giveUpAll();
            if (!DamageText.lacksRows(base)) {
                console.tell("Nothing is set aside yet, so no rows are given up.");
            }
        }
        for (String name : givenUp) {
            repair.giveUp(base.setAside().stream()
                    .filter(file -> ("/" + name).endsWith("/" + file.name()))
                    .findFirst()
                    .orElseThrow(() -> new TracevaultException(
                            name + " is not set aside; 'tracevault status' lists the files that are")));
        }
    }
}
