package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.output.Console;
import dev.tracevault.filesystem.Places;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.policy.Masking;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Where the vault and its keys are. */
public final class VaultOption {
    @Option(
            names = "--vault",
            paramLabel = "DIR|URI",
            scope = ScopeType.INHERIT,
            description = "The vault: a folder, hdfs://... or s3a://... (default: TRACEVAULT_VAULT, or ./vault).")
    private @Nullable String folder;

    public Path folder(Console console) {
        String fromEnvironment = console.environment().getOrDefault("TRACEVAULT_VAULT", "");
        return place(folder != null ? folder : fromEnvironment.isEmpty() ? "vault" : fromEnvironment);
    }

    /** The option as the user gave it, for a command that is suggested to them. */
    public List<String> arguments() {
        return folder == null ? List.of() : List.of("--vault", folder);
    }

    /** A reader who wants every column masked needs no key, and so is not asked for the keystore's passphrase. */
    public Vault open(Console console, Masking masking) {
        Keystore keystore = keystore(console);
        return Vault.open(folder(console), masking == Masking.ALL ? keystore : unlocked(console, keystore), masking);
    }

    public Vault open(Console console) {
        return Vault.open(folder(console), keystore(console));
    }

    /** Opens sealed files with whichever key they name. */
    public KeyRing keyRing(Console console, PassphraseOptions passphrase) {
        return new KeyRing(
                keystore(console), null, () -> passphrase.ofSealedFile(console), () -> Optional.of(folder(console))
                        .filter(Vault::existsAt)
                        .map(found -> open(console).keys()));
    }

    public static Path place(String name) {
        if (name.isEmpty()) {
            throw new UsageException("the vault's name is empty; give a folder, hdfs://... or s3a://...");
        }
        return Places.of(name);
    }

    public static Keystore keystore(Console console) {
        return keystore(console, console::tell);
    }

    public static Keystore keystore(Console console, Consumer<String> notices) {
        return Keystore.at(Keystore.defaultPath(console.environment()), new TerminalUser(console, notices));
    }

    /** Asks for the passphrase, if there is one, before a progress bar can hide the prompt. */
    public static Keystore unlocked(Console console, Keystore keystore) {
        if (console.terminal().error() && Passphrases.fromEnvironment(console).isEmpty()) {
            keystore.unlock();
        }
        return keystore;
    }
}
