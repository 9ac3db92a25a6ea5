package dev.tracevault.cli.cluster;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cluster.spi.TrialCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(name = "status", description = "Show the daemons and nodes. Exits with 1 unless every daemon here is running.")
final class ClusterStatusCommand implements Subcommand {
    @ParentCommand
    private ClusterCommand parent;

    @Override
    public int run(Console console) throws IOException {
        Path folder = parent.folder(console);
        List<TrialCluster.DaemonState> daemons = parent.cluster().daemons(folder);
        for (TrialCluster.DaemonState daemon : daemons) {
            String state =
                    daemon.pid().isPresent() ? "running, pid " + daemon.pid().getAsLong() : "stopped";
            console.print(String.format(Locale.ROOT, "%-16s %-21s %s", daemon.name(), state, daemon.log()));
        }
        if (daemons.stream().anyMatch(daemon -> daemon.pid().isPresent())) {
            for (String line : parent.describeServices(folder)) {
                console.print(line);
            }
        }
        return daemons.stream().allMatch(daemon -> daemon.pid().isPresent()) ? ExitStatus.DONE : ExitStatus.FAILED;
    }
}
