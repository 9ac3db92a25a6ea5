package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ProgressMeter;
import dev.tracevault.cli.output.Units;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.Verification;
import dev.tracevault.vault.log.Snapshot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Check every file against the signed log, and print the digest of the newest commit.",
            "Needs no key."
        })
public final class VerifyCommand implements Subcommand {
    @Option(
            names = "--head",
            paramLabel = "DIGEST",
            description = "What an earlier verify printed. Fails if that commit is gone.")
    private @Nullable String head;

    @Mixin
    private VaultOption vaultOption;

    @Override
    public int run(Console console) throws IOException {
        if (head != null && !head.matches("\\p{XDigit}{64}")) {
            throw new UsageException("--head takes the 64 hex digits that verify printed");
        }
        Vault vault = vaultOption.open(console);
        Verification result = verify(console, vault);
        Snapshot snapshot = result.snapshot();
        List<String> problems = new ArrayList<>(result.problems());
        if (head != null && !result.heads().contains(head.toLowerCase(Locale.ROOT))) {
            problems.add(
                    0,
                    "the log in " + vault.folder() + " ends at commit " + snapshot.version()
                            + " and has none with the digest " + head
                            + ": the vault has been rolled back, or is another one");
        }
        problems.forEach(console::complain);
        DamageText.lines(snapshot).forEach(console::tell);
        if (!problems.isEmpty()) {
            return ExitStatus.FAILED;
        }
        boolean lacksRows = DamageText.lacksRows(snapshot);
        console.tell((lacksRows ? "The rest is intact: " : "Intact: ") + Units.count(snapshot.version(), "commit")
                + " and " + Units.count(result.files(), "file") + " (" + Units.bytes((double) result.bytes()) + ").");
        if (snapshot.version() > 0) {
            console.tell("Keep this digest elsewhere; 'verify --head DIGEST' then detects a rollback.");
            console.print(snapshot.headDigest());
        }
        return lacksRows ? ExitStatus.DONE_WITH_PROBLEMS : ExitStatus.DONE;
    }

    /** Checks the vault, with a progress bar. */
    static Verification verify(Console console, Vault vault) {
        AtomicReference<ProgressMeter.Reading> reading = new AtomicReference<>(new ProgressMeter.Reading(0, -1));
        try (ProgressMeter meter = ProgressMeter.ofBytes(console, "Verifying", reading::get)) {
            return vault.verify((done, total) -> reading.set(new ProgressMeter.Reading(done, total)));
        }
    }
}
