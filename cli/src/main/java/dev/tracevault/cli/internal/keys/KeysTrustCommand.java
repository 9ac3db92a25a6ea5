package dev.tracevault.cli.internal.keys;

import dev.tracevault.cli.internal.command.ExitStatus;
import dev.tracevault.cli.internal.command.Subcommand;
import dev.tracevault.cli.internal.command.UsageException;
import dev.tracevault.cli.internal.options.VaultOption;
import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.vault.internal.Vault;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "trust", description = "Pin the key that signs the vault.")
final class KeysTrustCommand implements Subcommand {
    @ParentCommand
    private KeysCommand parent;

    @Parameters(paramLabel = "SIGNER", description = "As the vault's owner reads it from 'status'.")
    private String signer = "";

    @Override
    public int run(Console console) {
        if (!signer.matches("\\p{XDigit}{64}")) {
            throw new UsageException("a signer is 64 hex digits");
        }
        Path folder = parent.vault.folder(console);
        Vault.trust(folder, VaultOption.keystore(console), new Signer(signer.toLowerCase(Locale.ROOT)));
        console.tell("From now on " + folder + " must be signed by this signer.");
        return ExitStatus.DONE;
    }
}
