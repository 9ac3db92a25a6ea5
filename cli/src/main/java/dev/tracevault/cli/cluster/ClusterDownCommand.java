package dev.tracevault.cli.cluster;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Units;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "down", description = "Stop the daemons and their jobs. HDFS keeps its files for the next 'up'.")
final class ClusterDownCommand implements Subcommand {
    @ParentCommand
    private ClusterCommand parent;

    @Override
    public int run(Console console) throws IOException {
        Path folder = parent.folder(console);
        console.tell("Stopped " + Units.count(parent.cluster().down(folder), "daemon") + ". The data stays in " + folder
                + ".");
        return ExitStatus.DONE;
    }
}
