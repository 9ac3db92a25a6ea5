package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "protection", description = "Ingests and queries flow exports, beside the same work on plain ORC.")
final class ProtectionBenchmark extends Benchmark {
    private static final String SCAN = "SELECT count(src_ip), count(dst_ip), sum(bytes), max(ts) FROM flows";

    @Parameters(paramLabel = "FILE")
    private Path file = Path.of("");

    /** One side of the comparison: tracevault with its protection, or without. */
    private record Side(String name, List<String> prefix, List<String> policy, Path vault) {
        List<String> command(String... arguments) {
            return Stream.concat(prefix.stream(), Workspace.tracevault(arguments).stream())
                    .toList();
        }

        List<String> init() {
            return Stream.concat(command("init").stream(), policy.stream()).toList();
        }

        Contender query(String label, String... arguments) {
            return new Contender(name, Workspace.onVault(vault, command(arguments)), 0).computing(label);
        }
    }

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        List<Side> sides =
                List.of(plain(workspace), new Side("protected", List.of(), List.of(), workspace.file("protected")));
        List<Contender> ingests = new ArrayList<>();
        for (Side side : sides) {
            List<String> ingest = side.command(
                    "ingest", "--as", "flows", file.toAbsolutePath().toString());
            workspace.output(Workspace.onVault(side.vault(), side.init()));
            workspace.output(Workspace.onVault(side.vault(), ingest));
            ingests.add(new Contender(side.name(), ingest, Files.size(file))
                    .computing("Ingest")
                    .preparedBy(() -> workspace.output(side.init())));
        }
        return List.of(
                ingests,
                sides.stream()
                        .map(side -> side.query("Top ten sources", "report", "top", "--by", "src"))
                        .toList(),
                sides.stream()
                        .map(side -> side.query("A bare scan of four columns, two of them addresses", "sql", SCAN))
                        .toList());
    }

    /** No column is encrypted, and nothing is digested, signed or checked. */
    private static Side plain(Workspace workspace) throws IOException {
        Path launcher = Path.of(System.getProperty("tracevault.root"), ".launcher");
        Path libraries = launcher.resolve(
                        Files.readString(launcher.resolve("current")).strip())
                .resolve("lib");
        // The launcher's class path comes first, so that its class-data archive still fits.
        String options = "-Xmx1g -cp " + libraries + "/*:"
                + System.getProperty("java.class.path").split(":", 2)[0] + " " + WithoutIntegrity.class.getName();
        return new Side(
                "plain ORC",
                List.of(
                        "env",
                        "TRACEVAULT_JAVA_OPTS=" + options,
                        "TRACEVAULT_KEYSTORE=" + workspace.file("plain-keystore")),
                List.of("--clear=addresses", "--clear=identities", "--clear=content", "--clear=raw"),
                workspace.file("plain"));
    }
}
