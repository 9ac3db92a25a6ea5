package dev.tracevault.cli.keys;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.Passphrases;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.Keystore;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "passphrase", description = "Set, change or remove the keystore's passphrase.")
final class KeysPassphraseCommand implements Subcommand {
    @Option(names = "--passphrase-file", paramLabel = "FILE", description = "Holds the new passphrase (default: ask).")
    private @Nullable Path file;

    @Option(names = "--remove", description = "Store the keys without one.")
    private boolean remove;

    @Override
    public int run(Console console) {
        if (remove && file != null) {
            throw new UsageException("--remove cannot go with --passphrase-file");
        }
        Keystore keystore = VaultOption.keystore(console);
        keystore.unlock();
        keystore.setPassphrase(
                remove ? null : file != null ? Passphrases.firstLineOf(file) : Passphrases.askForNew(console));
        console.tell("The keystore " + keystore.path()
                + (remove ? " has no passphrase." : " is under the new passphrase; older copies of it are not."));
        return ExitStatus.DONE;
    }
}
