package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "flows", description = "Ingests a capture of flow exports and ranks them, beside nfdump.")
final class FlowsBenchmark extends Benchmark {
    /** Every flow passes it, but no summary holds both sources and protocols, so every row must be read. */
    private static final String FILTER_OF_NOTHING = "--protocol=!255";

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        List<String> ingest = Workspace.tracevault(
                "ingest", "--as", "flows", file.toAbsolutePath().toString());
        Path vault = workspace.file("flows");
        workspace.output(Workspace.onVault(vault, ingest));
        long flows = workspace.count(vault, "SELECT count(*) FROM flows");
        printSize("The vault", vault, flows);
        Path nfdumpFiles = workspace.file("nfdump");
        if (Programs.find("nfcapd").isPresent()) {
            nfdumpFiles = Nfcapd.receiveAll(file, workspace);
            requireAllFlows(workspace, nfdumpFiles, flows);
            printSize("nfdump's LZ4 files", nfdumpFiles, flows);
        }
        Contender fromRows =
                top(vault, "src", FILTER_OF_NOTHING).computing("The same from every row, checked and decrypted");
        if (!workspace
                .output(fromRows.command())
                .equals(workspace.output(top(vault, "src").command()))) {
            throw new IOException("the rows and the summaries give different top sources");
        }
        return List.of(
                List.of(new Contender("ingest --as flows", ingest, Files.size(file)).computing("Encrypted flows")),
                List.of(
                        nfdump(nfdumpFiles, "-s", "srcip/bytes").computing("Top ten sources"),
                        fromRows,
                        top(vault, "src").computing("The same, from summaries")),
                List.of(
                        nfdump(nfdumpFiles, "-A", "srcip,dstip", "-O", "bytes").computing("Top ten pairs"),
                        top(vault, "pair")));
    }

    static void requireAllFlows(Workspace workspace, Path folder, long flows) throws IOException, InterruptedException {
        String totals = workspace.output(List.of("nfdump", "-R", folder.toString(), "-I"));
        if (totals.lines().noneMatch(("Flows: " + flows)::equals)) {
            throw new IOException("the vault has " + flows + " flows, but nfcapd stored these:\n" + totals);
        }
    }

    private static Contender top(Path vault, String... options) {
        List<String> command = new ArrayList<>(Workspace.tracevault("report", "top", "--by"));
        command.addAll(List.of(options));
        return new Contender("report top --by " + String.join(" ", options), Workspace.onVault(vault, command), 0)
                .computing("The same, checked and decrypted");
    }

    private static Contender nfdump(Path folder, String... question) {
        List<String> command = new ArrayList<>(List.of("nfdump", "-R", folder.toString(), "-n", "10"));
        command.addAll(List.of(question));
        return new Contender("nfdump " + String.join(" ", question), command, 0);
    }

    static void printSize(String name, Path folder, long flows) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            long bytes = paths.filter(Files::isRegularFile)
                    .mapToLong(path -> path.toFile().length())
                    .sum();
            System.out.printf(Locale.ROOT, "%s: %,d flows, %.1f bytes each.%n", name, flows, (double) bytes / flows);
        }
    }
}
