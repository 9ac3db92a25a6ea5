package dev.tracevault.cli.cluster;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.EngineOptions;
import dev.tracevault.cli.options.PassphraseOptions;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cluster.spi.Streaming;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description =
                "Run a Hadoop Streaming job over plain or sealed logs: here, or on the cluster of HADOOP_CONF_DIR.")
public final class StreamCommand implements Subcommand {
    @Option(
            names = "-input",
            required = true,
            paramLabel = "PATH",
            description = "A file, folder or glob on Hadoop's default file system, or a URI. May be repeated.")
    private List<String> inputs = new ArrayList<>();

    @Option(names = "-output", required = true, paramLabel = "DIR", description = "A new folder. It is not encrypted.")
    private String output = "";

    @Option(
            names = "-mapper",
            required = true,
            paramLabel = "CMD",
            description = "Reads lines, and prints KEY<tab>VALUE lines.")
    private String mapper = "";

    @Option(names = "-combiner", paramLabel = "CMD", description = "Shrinks a mapper's sorted output.")
    private @Nullable String combiner;

    @Option(names = "-reducer", paramLabel = "CMD", description = "Reads those lines, sorted by key.")
    private @Nullable String reducer;

    @Option(
            names = "-file",
            paramLabel = "FILE",
            description = "Put this in each task's working folder. May be repeated.")
    private List<Path> files = new ArrayList<>();

    @Option(names = "-numReduceTasks", paramLabel = "N", description = "1 by default; 0 writes the mappers' output.")
    private @Nullable Integer reduceTasks;

    @Option(names = "-partitioner", paramLabel = "CLASS", description = "Chooses each key's reducer.")
    private @Nullable String partitioner;

    @Option(names = "-cmdenv", paramLabel = "NAME=VALUE", description = "A variable for the commands.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(names = "-D", paramLabel = "NAME=VALUE", description = "Any Hadoop setting.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Mixin
    private PassphraseOptions passphrase;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) throws IOException {
        if (reduceTasks != null && reduceTasks < 0) {
            throw new UsageException("-numReduceTasks must be 0 or more, not " + reduceTasks);
        }
        List<String> arguments = new ArrayList<>();
        inputs.forEach(input -> add(arguments, "-input", input));
        add(arguments, "-output", output);
        add(arguments, "-mapper", mapper);
        add(arguments, "-combiner", combiner);
        add(arguments, "-reducer", reducer);
        add(arguments, "-numReduceTasks", reduceTasks);
        add(arguments, "-partitioner", partitioner);
        variables.forEach((name, value) -> add(arguments, "-cmdenv", name + "=" + value));
        String written = EngineOptions.fromCluster(Streaming.class)
                .run(new Streaming.Job(arguments, files, settings), vault.keyRing(console, passphrase), console::tell);
        console.tell("The output is in " + written + ".");
        return ExitStatus.DONE;
    }

    private static void add(List<String> arguments, String option, @Nullable Object value) {
        if (value == null) {
            return;
        }
        if (value.toString().isBlank() || value.toString().startsWith("-")) {
            throw new UsageException(option + " cannot be empty or start with a dash");
        }
        arguments.addAll(List.of(option, value.toString()));
    }
}
