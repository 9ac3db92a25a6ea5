package dev.tracevault.cli.internal.cluster;

import dev.tracevault.cli.internal.command.ExitStatus;
import dev.tracevault.cli.internal.command.Subcommand;
import dev.tracevault.cli.internal.output.Console;
import dev.tracevault.cli.internal.output.Units;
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
