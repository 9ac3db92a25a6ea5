package dev.tracevault.cli.options;

import dev.tracevault.cli.output.Console;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that supply the passphrase of a keystore or a sealed file. */
public final class PassphraseOptions {
    @Option(names = "--passphrase", arity = "0", description = "Use a passphrase, typed at a prompt.")
    private boolean prompt;

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "Use the passphrase on the first line of this file.")
    private @Nullable Path file;

    public boolean isGiven() {
        return prompt || file != null;
    }

    Optional<String> fromFile() {
        return Optional.ofNullable(file).map(Passphrases::firstLineOf);
    }

    /** Returns the passphrase for a new file, or null if neither option was given. */
    @Nullable
    public String chooseNew(Console console) {
        return isGiven() ? fromFile().orElseGet(() -> Passphrases.askForNew(console)) : null;
    }

    public Optional<String> ofSealedFile(Console console) {
        return fromFile().or(() -> Passphrases.ask(console, "Passphrase of the sealed file"));
    }
}
