package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.output.Console;
import dev.tracevault.vault.policy.Mask;
import dev.tracevault.vault.policy.PolicyBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that choose each column's key and mask. */
final class PolicyOptions {
    static final String COLUMNS_HELP =
            "COLUMNS is COLUMN, TABLE.COLUMN, TABLE.*, or addresses, identities, content or raw.";

    @Option(
            names = "--encrypt",
            paramLabel = "COLUMNS=KEY",
            description = "Encrypt columns under this key, which may be a new one. Repeatable.")
    private List<String> encrypted = new ArrayList<>();

    @Option(names = "--clear", paramLabel = "COLUMNS", description = "Store columns in clear. Repeatable.")
    private List<String> clear = new ArrayList<>();

    @Option(
            names = "--mask",
            paramLabel = "KEY|COLUMNS=MASK",
            description = "What readers without the key see: nullify (the default) or pseudonym. Repeatable.")
    private List<String> masks = new ArrayList<>();

    boolean isGiven() {
        return !encrypted.isEmpty() || !clear.isEmpty() || !masks.isEmpty();
    }

    static void noteUnknownTables(Console console, PolicyBuilder policy) {
        policy.unknownTables()
                .forEach(table -> console.tell("Note: " + table
                        + " is not a built-in table; its rules wait for a reference table of that name."));
    }

    PolicyBuilder addTo(PolicyBuilder policy) {
        try {
            encrypted.forEach(rule -> split(rule, "--encrypt takes COLUMNS=KEY", policy::encrypt));
            clear.forEach(policy::clear);
            masks.forEach(rule -> split(
                    rule,
                    "--mask takes KEY=MASK or COLUMNS=MASK",
                    (columns, mask) -> policy.mask(columns, maskNamed(mask))));
            return policy;
        } catch (IllegalArgumentException e) {
            throw new UsageException(e.getMessage());
        }
    }

    private static void split(String rule, String form, BiConsumer<String, String> action) {
        int sign = rule.lastIndexOf('=');
        if (sign < 0) {
            throw new UsageException(form + ", not '" + rule + "'");
        }
        action.accept(rule.substring(0, sign), rule.substring(sign + 1));
    }

    private static Mask maskNamed(String word) {
        return Stream.of(Mask.values())
                .filter(mask -> mask.toString().equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new UsageException("a mask is nullify or pseudonym, not '" + word + "'"));
    }
}
