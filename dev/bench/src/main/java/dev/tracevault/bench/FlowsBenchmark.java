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
    /** A rate that is low enough for nfcapd to lose nothing. */
    private static final int DATAGRAMS_PER_SECOND = 15_000;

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
            collect(workspace, nfdumpFiles, flows);
            printSize("nfdump's LZ4 files", nfdumpFiles, flows);
        }
        return List.of(
                List.of(new Contender("ingest --as flows", ingest, Files.size(file)).computing("Encrypted flows")),
                List.of(nfdump(nfdumpFiles, "-s", "srcip/bytes").computing("Top ten sources"), top(vault, "src")),
                List.of(
                        nfdump(nfdumpFiles, "-A", "srcip,dstip", "-O", "bytes").computing("Top ten pairs"),
                        top(vault, "pair")));
    }

    private void collect(Workspace workspace, Path folder, long flows) throws IOException, InterruptedException {
        try (Nfcapd collector = Nfcapd.start(folder, workspace.file("nfcapd.log"))) {
            DatagramReplay.send(file, collector.port(), DATAGRAMS_PER_SECOND);
        }
        String totals = workspace.output(List.of("nfdump", "-R", folder.toString(), "-I"));
        if (totals.lines().noneMatch(("Flows: " + flows)::equals)) {
            throw new IOException("the vault has " + flows + " flows, but nfcapd stored these:\n" + totals);
        }
    }

    private static Contender top(Path vault, String by) {
        return new Contender(
                        "report top --by " + by,
                        Workspace.onVault(vault, Workspace.tracevault("report", "top", "--by", by)),
                        0)
                .computing("The same, checked and decrypted");
    }

    private static Contender nfdump(Path folder, String... question) {
        List<String> command = new ArrayList<>(List.of("nfdump", "-R", folder.toString(), "-n", "10"));
        command.addAll(List.of(question));
        return new Contender("nfdump " + String.join(" ", question), command, 0);
    }

    private static void printSize(String name, Path folder, long flows) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            long bytes = paths.filter(Files::isRegularFile)
                    .mapToLong(path -> path.toFile().length())
                    .sum();
            System.out.printf(Locale.ROOT, "%s: %,d flows, %.1f bytes each.%n", name, flows, (double) bytes / flows);
        }
    }
}
