package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Rebuild damaged or missing files, or set them aside so that queries answer without them.")
public final class RepairCommand implements Subcommand {
    @Option(names = "--dry-run", description = "Only say what would be done.")
    private boolean dryRun;

    @Mixin
    private VaultOption vaultOption;

    @Override
    public int run(Console console) {
        Vault vault = vaultOption.open(console);
        while (true) {
            List<DataFile> damaged = vault.verify((done, total) -> {}).damaged();
            try (Transaction transaction = vault.begin(null)) {
                damaged.stream()
                        .filter(file -> !transaction.base().hasRemoved(file.path()))
                        .forEach(transaction::setAside);
                List<String> rebuilt = rebuild(console, vault, transaction);
                List<DataFile> left = transaction.staged(Runnable::run).setAside();
                if (dryRun || transaction.commit()) {
                    rebuilt.forEach(console::tell);
                    left.forEach(file -> console.tell("Set aside: " + file.path() + ", with " + file.describe()));
                    return left.isEmpty() ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
                }
            }
        }
    }

    /**
     * Rebuilds from evidence the files that would otherwise stay set aside, which {@code transaction.staged} lists. For
     * each, it adds the rows and calls {@link Transaction#endSetAside}. A dry run's transaction is never committed.
     *
     * @return the lines that tell the user what was rebuilt
     */
    private List<String> rebuild(Console console, Vault vault, Transaction transaction) {
        // REBUILD FROM EVIDENCE HERE.
        return List.of();
    }
}
