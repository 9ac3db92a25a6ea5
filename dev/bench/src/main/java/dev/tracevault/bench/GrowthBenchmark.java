package dev.tracevault.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "growth", description = "Runs each job on two sizes of input in the same heap, and compares per byte.")
final class GrowthBenchmark extends Benchmark {
    @Parameters(arity = "2", paramLabel = "INPUTS", description = "Two folders with " + Inputs.NAMES + ".")
    private List<Path> folders = List.of();

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        List<Contender> small = jobs(new Inputs(folders.get(0)), workspace, "small");
        List<Contender> large = jobs(new Inputs(folders.get(1)), workspace, "large");
        return IntStream.range(0, small.size())
                .mapToObj(job -> List.of(small.get(job), large.get(job)))
                .toList();
    }

    private static List<Contender> jobs(Inputs inputs, Workspace workspace, String name) throws IOException {
        List<String> ingestFlows = Workspace.tracevault("ingest", "--as", "flows", inputs.flows());
        Path vault = workspace.file(name);
        return List.of(
                reading(inputs.capture(), "Capture", "All tables", Workspace.tracevault("ingest", inputs.capture())),
                reading(inputs.log(), "Auth log", "Login attempts", Workspace.tracevault("ingest", inputs.log())),
                reading(inputs.flows(), "Flow exports", "Flows", ingestFlows)
                        .checkedBy(() -> keep(workspace.runFolder().resolve("vault"), vault)),
                reading(
                        inputs.flows(),
                        "Their vault",
                        "Top ten sources",
                        Workspace.onVault(vault, Workspace.tracevault("report", "top"))),
                reading(
                        inputs.capture(),
                        "Seal",
                        "AES-GCM, discarded",
                        Stream.concat(
                                        Stream.of("sh", "-c", "\"$@\" >/dev/null", "sh"),
                                        Workspace.tracevault("seal", inputs.capture(), "-").stream())
                                .toList()));
    }

    private static Contender reading(String input, String name, String computes, List<String> command)
            throws IOException {
        long bytes = Files.size(Path.of(input));
        return new Contender(String.format(Locale.ROOT, "%s, %.1f GB", name, bytes / 1e9), command, bytes)
                .computing(computes)
                .alsoExiting(Workspace.SOME_INPUT_SKIPPED)
                .preparedBy(() -> Files.copy(Path.of(input), OutputStream.nullOutputStream()));
    }

    private static void keep(Path vault, Path place) throws IOException {
        if (!Files.exists(place)) {
            Files.move(vault, place);
        }
    }
}
