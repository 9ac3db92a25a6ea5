package dev.tracevault.cli.export;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.OutputFiles;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.mask.PseudonymKeyFile;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.vault.view.Pseudonymisation;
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
    Pseudonymisation open(Console console, Path output) {
        if (keyFile == null) {
            return isWanted ? new Pseudonymisation(SecretKey.generate()) : null;
        }
        if (PseudonymKeyFile.createIfAbsent(keyFile)) {
            console.tell("Created the key " + keyFile + ". Do not share it: it reverses the pseudonyms of addresses.");
        }
        if (OutputFiles.isSameFile(keyFile, output)) {
            throw new UsageException(output + " is the key for pseudonyms; name another output");
        }
        return new Pseudonymisation(PseudonymKeyFile.read(keyFile));
    }

    /** Tells the user what was done with the columns that the query read. */
    static void report(Console console, Pseudonymisation done) {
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
