package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Option;

/** Runs some contenders in turn, several times over, so that a change in the machine's load affects them equally. */
abstract class Benchmark implements Callable<Integer> {
    @Option(names = "--runs", paramLabel = "N", description = "Runs of each contender (default: 5).")
    private int runs = 5;

    @Option(
            names = "--once-above",
            paramLabel = "SECONDS",
            description = "Do not repeat a contender that takes longer.")
    private double onceAboveSeconds = Double.POSITIVE_INFINITY;

    @Option(names = "--scratch", paramLabel = "DIR", description = "Where to write (default: the temporary folder).")
    private Path scratchParent = Path.of(System.getProperty("java.io.tmpdir"));

    /** Makes the inputs, and returns groups of contenders. Each is compared with the first of its group. */
    abstract List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        if (runs < 1) {
            throw new IllegalArgumentException("--runs must be at least 1");
        }
        System.err.println("Medians of " + runs + " runs. " + Machine.describe());
        try (Workspace workspace = Workspace.under(scratchParent)) {
            // The launcher's first run builds tracevault, which must not be timed.
            workspace.output(Workspace.tracevault("--version"));
            List<Map<Contender, List<Measurement>>> results = new ArrayList<>();
            List<String> absent = new ArrayList<>();
            for (List<Contender> group : prepare(workspace)) {
                results.add(measure(group, workspace, absent));
            }
            System.out.print("\n" + ResultTable.markdown(results, absent));
        }
        return 0;
    }

    /** Adds the names of contenders that are not installed to {@code absent}. */
    private Map<Contender, List<Measurement>> measure(
            List<Contender> contenders, Workspace workspace, List<String> absent)
            throws IOException, InterruptedException {
        Map<Contender, List<Measurement>> results = new LinkedHashMap<>();
        for (Contender contender : contenders) {
            if (Programs.find(contender.command().get(0)).isPresent()) {
                results.put(contender, new ArrayList<>());
            } else {
                absent.add(contender.name());
            }
        }
        for (int run = 1; run <= runs; run++) {
            System.err.println("Run " + run + " of " + runs);
            for (var result : results.entrySet()) {
                if (run == 1 || result.getValue().get(0).seconds() <= onceAboveSeconds) {
                    result.getValue().add(workspace.measure(result.getKey()));
                }
            }
        }
        return results;
    }
}
