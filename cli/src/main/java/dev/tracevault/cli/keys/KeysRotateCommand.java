package dev.tracevault.cli.keys;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "rotate", description = "Make new versions of column keys, for the files written from now on.")
final class KeysRotateCommand implements Subcommand {
    @ParentCommand
    private KeysCommand parent;

    @Parameters(paramLabel = "NAME", description = "The keys (default: every column key).")
    private List<String> names = new ArrayList<>();

    @Override
    public int run(Console console) {
        parent.vault
                .open(console)
                .keyChanges()
                .rotate(names)
                .forEach(key -> console.tell("The key '" + key.name() + "' is now at version "
                        + key.versions().size() + "."));
        return ExitStatus.DONE;
    }
}
