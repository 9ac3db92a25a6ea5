package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "connections", description = "Ingests a flood of one-packet connections in a 1 GB heap.")
final class ConnectionsBenchmark extends Benchmark {
    @Option(names = "--count", paramLabel = "N", description = "Connections (default: five million).")
    private int count = 5_000_000;

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException {
        Path capture = workspace.file("flood.pcap");
        SynFlood.write(capture, count);
        String name = String.format(Locale.ROOT, "tracevault, %,d connections", count);
        return List.of(
                List.of(new Contender(name, Workspace.tracevault("ingest", capture.toString()), Files.size(capture))
                        .computing("A row for each")
                        .checkedBy(() -> {
                            long rows = workspace.count("SELECT count(*) FROM connections");
                            if (rows != count) {
                                throw new IOException("expected " + count + " connections, but the vault has " + rows);
                            }
                        })));
    }
}
