package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FormatOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.sim.Experiment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "simulate",
        description =
                "Run the peers' own code on a simulated network: 100 ms latency, 10 Mbit/s, 15 s to detect a failure.")
final class PeerSimulateCommand implements Subcommand {
    private static final int MAX_NODES = 10_000;

    @Parameters(
            paramLabel = "EXPERIMENT",
            description = "scale, joins or recall (default: all three, which takes minutes).")
    private List<Experiment> experiments = new ArrayList<>();

    @Option(
            names = "--nodes",
            paramLabel = "N",
            description = "From 2 to 10000 (default: 10000 for scale, 256 for joins, 128 for recall).")
    private @Nullable Integer nodes;

    @Option(names = "--dimensions", paramLabel = "D", description = "Of the torus, from 1 to 6 (default: 4).")
    private int dimensions = Can.DIMENSIONS;

    @Option(names = "--seed", paramLabel = "N", description = "Default: 1.")
    private long seed = 1;

    @Mixin
    private FormatOption output;

    @Override
    public int run(Console console) throws IOException {
        if ((nodes != null && (nodes < 2 || nodes > MAX_NODES)) || dimensions < 1 || dimensions > 6) {
            throw new UsageException("--nodes must be from 2 to " + MAX_NODES + ", and --dimensions from 1 to 6");
        }
        for (Experiment experiment : experiments.isEmpty() ? List.of(Experiment.values()) : experiments) {
            console.tell("Simulation: " + experiment.name().toLowerCase(Locale.ROOT));
            output.format.write(
                    console,
                    experiment.columns(),
                    experiment
                            .run(Objects.requireNonNullElse(nodes, experiment.standardNodes), dimensions, seed)
                            .toList(),
                    TableStyle.EXACT);
            console.out().flush();
        }
        return ExitStatus.DONE;
    }
}
