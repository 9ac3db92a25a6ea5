package dev.tracevault.cli.export;

import static java.util.Objects.requireNonNull;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.OutputFiles;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.mask.PseudonymKeyFile;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.vault.view.Pseudonymisation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether an export replaces addresses and names, and under which key. */
final class PseudonymOptions {
    @Option(
            names = {"--pseudonymise", "--pseudonymize"},
            description = "Replace addresses and names before the query sees them, and leave out free text.")
    private boolean isWanted;

    @Option(
            names = "--pseudonym-key",
            paramLabel = "FILE",
            description =
                    "Use the key in this file, which is made if it does not exist, so that exports can be joined (default: a new key each time).")
    private @Nullable Path keyFile;

    private @Nullable SecretKey key;
    private boolean isKeyNew;

    boolean isWanted() {
        return isWanted;
    }

    void check() {
        if (keyFile != null && !isWanted) {
            throw new UsageException("--pseudonym-key goes with --pseudonymise");
        }
    }

    /** Null unless pseudonyms are wanted. */
    @Nullable
    Pseudonymisation open(Path output) {
        if (!isWanted) {
            return null;
        }
        if (keyFile == null) {
            key = SecretKey.generate();
        } else if (isSameName(keyFile, output) || OutputFiles.isSameFile(keyFile, output)) {
            throw new UsageException(output + " is the key for pseudonyms; name another output");
        } else if (Files.exists(keyFile)) {
            key = PseudonymKeyFile.read(keyFile);
        }
        return new Pseudonymisation(this::key);
    }

    /** Makes the key's file only when it is first needed, so that a mistake in the command leaves none behind. */
    private synchronized SecretKey key() {
        if (key == null) {
            isKeyNew = PseudonymKeyFile.createIfAbsent(requireNonNull(keyFile));
            key = PseudonymKeyFile.read(keyFile);
        }
        return key;
    }

    private static boolean isSameName(Path one, Path other) {
        return one.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
    }

    /** Tells the user what was done with the columns that the query read. */
    synchronized void report(Console console, Pseudonymisation done) {
        if (isKeyNew) {
            console.tell("Created the key " + keyFile + ". Do not share it: it reverses the pseudonyms of addresses.");
        }
        tell(console, "Replaced by pseudonyms: ", done.columnsThatWere(Pseudonymisation.Treatment.REPLACED));
        tell(console, "Left out, as NULL: ", done.columnsThatWere(Pseudonymisation.Treatment.LEFT_OUT));
        tell(
                console,
                "Warning: these columns of your own tables are not text, and keep their real values: ",
                done.columnsThatWere(Pseudonymisation.Treatment.KEPT_UNCHECKED));
    }

    private static void tell(Console console, String heading, List<String> columns) {
        if (!columns.isEmpty()) {
            console.tell(heading + String.join(", ", columns) + ".");
        }
    }
}
