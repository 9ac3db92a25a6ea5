package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "engines",
        description = "Ingests a capture and an almost empty one with each engine, to tell fixed cost from rate.")
final class EnginesBenchmark extends Benchmark {
    private static final int SMALL_BYTES = 100_000;

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    @Option(
            names = "--master",
            paramLabel = "URL",
            description = "Repeatable (default: local[*]). Executors must see FILE and the scratch folder.")
    private List<String> masters = List.of("local[*]");

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        Path small = workspace.startOf(file, SMALL_BYTES);
        // The first Spark command builds the cluster engine, which must not be timed.
        workspace.measure(new Contender(
                        "build",
                        Workspace.tracevault(
                                "ingest",
                                "--engine",
                                "spark",
                                small.toString(),
                                "--vault",
                                workspace.file("first").toString()),
                        0)
                .alsoExiting(Workspace.SOME_INPUT_SKIPPED));
        return List.of(contenders(workspace, small, "100 kB"), contenders(workspace, file.toAbsolutePath(), "whole"));
    }

    private List<Contender> contenders(Workspace workspace, Path input, String label) throws IOException {
        long bytes = Files.size(input);
        List<Contender> contenders = new ArrayList<>(
                List.of(new Contender("local, " + label, Workspace.tracevault("ingest", input.toString()), bytes)
                        .computing("All tables")
                        .alsoExiting(Workspace.SOME_INPUT_SKIPPED)));
        for (String master : masters) {
            contenders.add(new Contender(
                            "Spark on " + master + ", " + label,
                            Workspace.tracevault("ingest", "--engine", "spark", "--master", master, input.toString()),
                            bytes)
                    .alsoExiting(Workspace.SOME_INPUT_SKIPPED)
                    .checkedBy(() -> Files.readAllLines(workspace.file("stderr")).stream()
                            .filter(line -> line.startsWith("Spark shuffled"))
                            .forEach(System.out::println)));
        }
        return contenders;
    }
}
