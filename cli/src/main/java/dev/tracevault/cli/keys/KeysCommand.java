package dev.tracevault.cli.keys;

import dev.tracevault.cli.options.VaultOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "List, share, rotate and move keys.",
        subcommands = {
            KeysListCommand.class,
            KeysExportCommand.class,
            KeysImportCommand.class,
            KeysRotateCommand.class,
            KeysRewrapCommand.class,
            KeysPassphraseCommand.class,
            KeysTrustCommand.class
        })
public final class KeysCommand {
    @Mixin
    VaultOption vault;
}
