package dev.tracevault.cli.cluster;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.ShellText;
import dev.tracevault.cluster.spi.ClusterOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "up", description = "Start the daemons that are not running. The folder remembers these options.")
final class ClusterUpCommand implements Subcommand {
    @ParentCommand
    private ClusterCommand parent;

    @Option(names = "--role", paramLabel = "ROLE", description = "single (the default), master or worker.")
    private ClusterOptions.@Nullable Role role;

    @Option(
            names = "--address",
            paramLabel = "HOST",
            description = "For a master or worker: the address at which the others reach this machine.")
    private @Nullable String address;

    @Option(names = "--join", paramLabel = "HOST", description = "For a worker: the master's address.")
    private @Nullable String join;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The first of the master's seven ports (default: free ones; for several machines, 9820).")
    private @Nullable Integer port;

    @Option(names = "--datanodes", paramLabel = "N", description = "On this machine (default: 1; on a master, 0).")
    private @Nullable Integer dataNodes;

    @Option(names = "--nodemanagers", paramLabel = "N", description = "The same, for YARN.")
    private @Nullable Integer nodeManagers;

    @Option(
            names = "--block-size",
            paramLabel = "SIZE",
            description = "Of new HDFS files, such as 64k (default: 128m).")
    private @Nullable String blockSize;

    @Option(names = "-D", paramLabel = "NAME=VALUE", description = "Any Hadoop or Spark setting.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Override
    public int run(Console console) throws IOException {
        if (blockSize != null) {
            settings.put("dfs.blocksize", blockSize);
        }
        Path folder = parent.folder(console);
        parent.cluster()
                .up(
                        folder,
                        new ClusterOptions(role, address, join, port, dataNodes, nodeManagers, settings),
                        console::tell);
        parent.describeServices(folder).forEach(console::tell);
        console.tell("To point commands at it: eval \"$(" + ShellText.program() + " cluster env"
                + (parent.namesFolder() ? " --dir " + ShellText.word(folder.toString()) : "") + ")\"");
        return ExitStatus.DONE;
    }
}
