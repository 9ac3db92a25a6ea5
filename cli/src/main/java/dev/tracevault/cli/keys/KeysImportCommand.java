package dev.tracevault.cli.keys;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.Passphrases;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import dev.tracevault.keys.internal.KeyUser;
import dev.tracevault.keys.internal.Keystore;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import", description = "Add the keys of an exported keystore to yours.")
final class KeysImportCommand implements Subcommand {
    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "Holds the exported keystore's passphrase (default: ask).")
    private @Nullable Path passphraseFile;

    @Override
    public int run(Console console) {
        Keystore keystore = VaultOption.keystore(console);
        int before = keystore.keys().size();
        keystore.importFrom(Keystore.at(file, new KeyUser() {
            @Override
            public Optional<String> passphrase(Path imported) {
                return Optional.ofNullable(passphraseFile)
                        .map(Passphrases::firstLineOf)
                        .or(() -> Passphrases.ask(console, "Passphrase for " + imported))
                        .or(() -> Passphrases.fromEnvironment(console));
            }

            @Override
            public void tell(String line) {
                console.tell(line);
            }
        }));
        console.tell("Added " + Units.count(keystore.keys().size() - before, "key") + " to " + keystore.path() + ".");
        return ExitStatus.DONE;
    }
}
