package dev.tracevault.cli.vault;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.MasterKeyOptions;
import dev.tracevault.cli.options.PassphraseOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.MasterKeyChoice;
import dev.tracevault.vault.policy.PolicyBuilder;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = {
            "Create a vault with chosen master keys, encrypted columns and masks.",
            PolicyOptions.COLUMNS_HELP
        })
public final class InitCommand implements Subcommand {
    @Mixin
    private MasterKeyOptions masterKeys;

    @Mixin
    private PolicyOptions rules;

    @Mixin
    private PassphraseOptions passphrase;

    @Mixin
    private VaultOption vaultOption;

    @Override
    public int run(Console console) {
        PolicyBuilder policy = rules.addTo(new PolicyBuilder());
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
        PolicyOptions.noteUnknownTables(console, policy);
        MasterKeyOptions.warnIfReadersCouldSign(console, vault.keys());
        return ExitStatus.DONE;
    }
}
