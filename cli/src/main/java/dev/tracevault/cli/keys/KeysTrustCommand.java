package dev.tracevault.cli.keys;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.vault.Vault;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "trust", description = "Pin the key that signs the vault, or accept a restored backup.")
final class KeysTrustCommand implements Subcommand {
    @ParentCommand
    private KeysCommand parent;

    @Parameters(arity = "0..1", paramLabel = "SIGNER", description = "As the vault's owner reads it from 'status'.")
    private @Nullable String signer;

    @Option(names = "--restored", description = "Accept the vault as it is, though you have seen later commits.")
    private boolean isRestored;

    @Override
    public int run(Console console) {
        if (signer == null && !isRestored) {
            throw new UsageException("give a SIGNER, or --restored");
        }
        Path folder = parent.vault.folder(console);
        Keystore keystore = VaultOption.keystore(console);
        if (signer != null) {
            if (!signer.matches("\\p{XDigit}{64}")) {
                throw new UsageException("a signer is 64 hex digits");
            }
            Vault.trust(folder, keystore, new Signer(signer.toLowerCase(Locale.ROOT)));
            console.tell("From now on " + folder + " must be signed by this signer.");
        }
        if (isRestored) {
            console.tell(
                    "Accepted " + folder + " at commit "
                            + Vault.acceptRestored(folder, keystore).version()
                            + ". Whatever came later is not in it; 'tracevault verify' checks the rest. Restart any server or collector that uses it.");
        }
        return ExitStatus.DONE;
    }
}
