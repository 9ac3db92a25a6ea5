package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.MasterKeyOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.cli.output.Units;
import dev.tracevault.model.Table;
import dev.tracevault.vault.OutdatedFiles;
import dev.tracevault.vault.Reprotection;
import dev.tracevault.vault.RewriteSummary;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.policy.PolicyBuilder;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Change the key or mask of columns, and rewrite the files that have them otherwise.",
            "Without rules, it only rewrites. Safe beside queries and writers, and to interrupt.",
            PolicyOptions.COLUMNS_HELP
        })
public final class ProtectCommand implements Subcommand {
    private static final String NOTHING_TO_DO = "Every file follows the policy.";

    @Mixin
    private PolicyOptions rules;

    @Mixin
    private MasterKeyOptions masterKeys;

    @Option(names = "--dry-run", description = "Only say what would be rewritten.")
    private boolean dryRun;

    @Mixin
    private VaultOption vaultOption;

    private volatile long doneBytes;

    @Override
    public int run(Console console) {
        Vault vault =
                Vault.open(vaultOption.folder(console), VaultOption.unlocked(console, VaultOption.keystore(console)));
        List<Table> tables = vault.snapshot().tables();
        PolicyBuilder wanted = rules.addTo(new PolicyBuilder(vault.policy(), tables));
        PolicyOptions.noteUnknownTables(console, wanted);
        if (dryRun) {
            OutdatedFiles outdated = vault.outdatedFilesUnder(wanted.build());
            console.tell(outdated.files().isEmpty() ? NOTHING_TO_DO : "Would rewrite " + describe(outdated) + ".");
            return ExitStatus.DONE;
        }
        if (!wanted.build().equals(vault.policy())) {
            vault.keyChanges()
                    .changePolicy(
                            policy -> rules.addTo(new PolicyBuilder(policy, tables))
                                    .build(),
                            masterKeys.value())
                    .forEach(key -> console.tell("Added the key '" + key.name() + "'."));
            console.tell("New files follow the new policy.");
        } else if (rules.isGiven()) {
            console.tell("The policy has these rules already.");
        }
        OutdatedFiles outdated = vault.outdatedFiles();
        long totalBytes = outdated.bytes();
        RewriteSummary done;
        try (ProgressMeter meter =
                ProgressMeter.ofBytes(console, "Protecting", () -> new ProgressMeter.Reading(doneBytes, totalBytes))) {
            done = Reprotection.run(vault, bytes -> doneBytes = bytes);
        }
        console.tell(
                done.removedFiles() == 0
                        ? NOTHING_TO_DO
                        : "Rewrote " + describe(outdated) + ". Backups and snapshots still hold the old files.");
        return ExitStatus.DONE;
    }

    private static String describe(OutdatedFiles outdated) {
        return Units.count(outdated.files().size(), "file") + " (" + Units.bytes((double) outdated.bytes()) + ") for "
                + String.join(", ", outdated.columns());
    }
}
