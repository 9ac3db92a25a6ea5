package dev.tracevault.cli.options;

import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.KeyUser;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Gets the keystore's passphrase from the environment or the terminal. */
record TerminalUser(Console console, Consumer<String> notices) implements KeyUser {
    @Override
    public Optional<String> passphrase(Path keystore) {
        return Passphrases.fromEnvironment(console).or(() -> Passphrases.ask(console, "Passphrase for " + keystore));
    }

    @Override
    public void tell(String line) {
        notices.accept(line);
    }
}
