package dev.tracevault.cli.cluster;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.model.EnvironmentPaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "fs", description = "Hadoop's file shell, on the cluster of --dir or else of HADOOP_CONF_DIR.")
final class ClusterFsCommand implements Subcommand {
    @ParentCommand
    private ClusterCommand parent;

    @Parameters(arity = "1..*", paramLabel = "ARGUMENT", description = "Such as -ls /, -put FILE FOLDER or -help.")
    private List<String> arguments = new ArrayList<>();

    @Spec
    void leaveHadoopsOptionsAlone(CommandSpec command) {
        command.parser()
                .stopAtPositional(true)
                .unmatchedOptionsArePositionalParams(true)
                .posixClusteredShortOptionsAllowed(false);
    }

    @Override
    public int run(Console console) throws IOException {
        boolean followsEnvironment = !parent.namesFolder()
                && new EnvironmentPaths(console.environment())
                        .of("HADOOP_CONF_DIR")
                        .isPresent();
        int status = parent.cluster().fileShell(followsEnvironment ? null : parent.folder(console), arguments);
        return status < 0 ? ExitStatus.WRONG_USAGE : status;
    }
}
