package dev.tracevault.cli.cluster;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ShellText;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "env", description = "Print the shell exports that point commands at the cluster.")
final class ClusterEnvCommand implements Subcommand {
    @ParentCommand
    private ClusterCommand parent;

    @Override
    public int run(Console console) throws IOException {
        for (Map.Entry<String, String> variable :
                parent.cluster().environment(parent.folder(console)).entrySet()) {
            console.print("export " + variable.getKey() + "=" + ShellText.quoted(variable.getValue()));
        }
        return ExitStatus.DONE;
    }
}
