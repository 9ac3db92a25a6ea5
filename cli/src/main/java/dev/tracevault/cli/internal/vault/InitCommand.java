package dev.tracevault.cli.internal.vault;

import dev.tracevault.cli.internal.command.ExitStatus;
import dev.tracevault.cli.internal.command.Subcommand;
import dev.tracevault.cli.internal.command.UsageException;
import dev.tracevault.cli.internal.options.MasterKeyOptions;
import dev.tracevault.cli.internal.options.PassphraseOptions;
import dev.tracevault.cli.internal.options.VaultOption;
import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.vault.internal.Mask;
import dev.tracevault.vault.internal.MasterKeyChoice;
import dev.tracevault.vault.internal.PolicyBuilder;
import dev.tracevault.vault.internal.Vault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Create a vault with chosen master keys, encrypted columns and masks.",
            "COLUMNS is COLUMN, TABLE.COLUMN, TABLE.*, or addresses, identities, content or raw."
        })
public final class InitCommand implements Subcommand {
    @Mixin
    private MasterKeyOptions masterKeys;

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

    @Mixin
    private PassphraseOptions passphrase;

    @Mixin
    private VaultOption vaultOption;

    @Override
    public int run(Console console) {
        PolicyBuilder policy = policy();
        MasterKeyChoice choice = masterKeys.value();
        Path folder = vaultOption.folder(console);
        Keystore keystore = VaultOption.keystore(console);
        if (passphrase.isGiven()) {
            if (keystore.exists()) {
                throw new TracevaultException(
                        "the keystore " + keystore.path() + " exists already; 'keys passphrase' sets its passphrase");
            }
            Vault.requireOutside(folder, keystore.path());
            keystore.setPassphrase(passphrase.chooseNew(console));
        }
        Vault vault = Vault.create(folder, keystore, policy.build(), choice);
        console.tell("Created the vault " + folder + " with the keys "
                + String.join(", ", vault.keys().names()) + ".");
        console.tell("Its signer is " + vault.signer().hex() + ".");
        policy.unknownTables()
                .forEach(table -> console.tell("Note: " + table
                        + " is not a built-in table; its rules wait for a reference table of that name."));
        MasterKeyOptions.warnIfReadersCouldSign(console, vault.keys());
        return ExitStatus.DONE;
    }

    private PolicyBuilder policy() {
        PolicyBuilder policy = new PolicyBuilder();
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
