package dev.tracevault.cli.vault;

import static dev.tracevault.query.internal.ResultType.INTEGER;
import static dev.tracevault.query.internal.ResultType.TEXT;
import static dev.tracevault.query.internal.ResultType.TIMESTAMP;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.FormatOption;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.vault.TableSize;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.LogFault;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Show what a vault holds. Needs no key.")
public final class StatusCommand implements Subcommand {

    @Mixin
    private VaultOption vaultOption;

    @Mixin
    private FormatOption output;

    @Override
    public int run(Console console) throws IOException {
        Vault vault = vaultOption.open(console);
        Snapshot snapshot = vault.snapshot();
        for (String line : heading(vault, snapshot, VaultOption.keystore(console))) {
            // In the formats that programs read, standard output holds only the table.
            if (output.format == Format.TABLE) {
                console.print(line);
            } else {
                console.tell(line);
            }
        }
        List<List<@Nullable Object>> rows = snapshot.tables().stream()
                .map(table -> TableSize.of(snapshot, table).values())
                .toList();
        output.format.write(
                console,
                ResultColumn.listOf(TableSize.FIELDS, TEXT, INTEGER, INTEGER, INTEGER, TIMESTAMP, TIMESTAMP),
                rows,
                TableStyle.HUMAN);
        console.out().flush();
        DamageText.lines(snapshot).forEach(console::tell);
        List<LogFault> faults = snapshot.logDamage().faults();
        faults.forEach(fault -> console.tell("Warning: " + fault.message() + "."));
        if (output.format == Format.TABLE) {
            SenderStatus.print(console, vault, snapshot);
        }
        vault.outdatedFiles().warning().ifPresent(console::tell);
        return faults.isEmpty() ? ExitStatus.DONE : ExitStatus.DONE_WITH_PROBLEMS;
    }

    private static List<String> heading(Vault vault, Snapshot snapshot, Keystore keystore) {
        String lastCommit = snapshot.lastCommit()
                .map(time -> ", the last at " + time.truncatedTo(ChronoUnit.SECONDS))
                .orElse("");
        return List.of(
                "Vault     " + vault.folder().toAbsolutePath().normalize(),
                "Id        " + vault.id(),
                "Signer    " + vault.signer().hex(),
                "Commits   " + snapshot.version() + lastCommit,
                "Keystore  " + keystore.path() + (keystore.exists() ? "" : " (missing)"),
                "");
    }
}
