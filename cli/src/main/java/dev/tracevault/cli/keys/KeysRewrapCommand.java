package dev.tracevault.cli.keys;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.MasterKeyOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.log.MasterKeyChoice;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "rewrap", description = "Move keys to other master keys, without rewriting any data.")
final class KeysRewrapCommand implements Subcommand {
    @ParentCommand
    private KeysCommand parent;

    @Mixin
    private MasterKeyOptions masterKeys;

    @Override
    public int run(Console console) {
        MasterKeyChoice choice = masterKeys.value();
        if (choice.equals(MasterKeyChoice.NONE)) {
            throw new UsageException("name the new master key with --master-key");
        }
        Vault vault = parent.vault.open(console);
        vault.keyChanges()
                .rewrap(choice)
                .forEach(key -> console.tell("The key '" + key.name() + "' is now under " + key.masterKey()));
        console.tell("Copies of the vault from before now still need the old master keys.");
        MasterKeyOptions.warnIfReadersCouldSign(console, vault.keys());
        return ExitStatus.DONE;
    }
}
