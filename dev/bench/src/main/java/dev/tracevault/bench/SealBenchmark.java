package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "seal", description = "Seals and unseals one file in 256 MB of heap, beside age and dd.")
final class SealBenchmark extends Benchmark {
    @Option(
            names = "--megabytes",
            paramLabel = "N",
            description = "The file's size (default: 4400, which is past 2^32 bytes).")
    private long megabytes = 4400;

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        long bytes = megabytes * 1_000_000;
        Path plain = RandomFile.write(workspace.file("plain"), bytes);
        String sealed = workspace.file("sealed").toString();
        String aged = workspace.file("aged").toString();
        String identity = workspace.file("identity").toString();
        workspace.output(inSmallHeap("seal", plain.toString(), sealed));
        if (Programs.find("age").isPresent()) {
            workspace.output(List.of("age-keygen", "-o", identity));
            workspace.output(List.of("age", "-e", "-i", identity, "-o", aged, plain.toString()));
        }
        Contender dd =
                new Contender("dd", List.of("dd", "if=" + plain, "of=out", "bs=1M"), bytes).computing("A plain copy");
        return List.of(
                List.of(
                        dd,
                        new Contender(
                                        "age -e",
                                        List.of("age", "-e", "-i", identity, "-o", "out", plain.toString()),
                                        bytes)
                                .computing("ChaCha20-Poly1305"),
                        new Contender("seal", inSmallHeap("seal", plain.toString(), "out"), bytes)
                                .computing("AES-256-GCM, synced")),
                List.of(
                        dd,
                        new Contender("age -d", List.of("age", "-d", "-i", identity, "-o", "out", aged), bytes)
                                .computing("ChaCha20-Poly1305"),
                        new Contender("unseal", inSmallHeap("unseal", sealed, "out"), bytes)
                                .computing("AES-256-GCM, synced")
                                .checkedBy(() -> RandomFile.requireSame(
                                        plain, workspace.runFolder().resolve("out")))));
    }

    private static List<String> inSmallHeap(String... arguments) {
        return Stream.concat(
                        Stream.of("env", "TRACEVAULT_JAVA_OPTS=-Xmx256m"), Workspace.tracevault(arguments).stream())
                .toList();
    }
}
