package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "sensors", description = "Ingests a conn.log and an EVE log, beside DuckDB's conversion to Parquet.")
final class SensorsBenchmark extends Benchmark {

    @Option(names = "--megabytes", paramLabel = "N", description = "The size of each log (default: 1000).")
    private long megabytes = 1000;

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException {
        Path conn = workspace.file("conn.log");
        Path eve = workspace.file("eve.json");
        SensorLogs.writeConnLog(conn, megabytes * 1_000_000);
        SensorLogs.writeEve(eve, megabytes * 1_000_000);
        String names = Stream.of(SensorLogs.CONN_FIELDS.split(" ", -1)).collect(Collectors.joining("', '", "['", "']"));
        return List.of(
                contenders(
                        workspace,
                        conn,
                        "read_csv('%s', delim = '\t', skip = 3, nullstr = '-', names = " + names + ")"),
                contenders(workspace, eve, "read_json('%s')"));
    }

    private static List<Contender> contenders(Workspace workspace, Path log, String reader) throws IOException {
        String copy = "COPY (FROM " + reader.formatted(log.toString().replace("'", "''")) + ") TO 'log.parquet'";
        return List.of(
                new Contender("duckdb, " + log.getFileName(), List.of("duckdb", "-c", copy), Files.size(log))
                        .computing("One plain Parquet file"),
                new Contender(
                                "ingest " + log.getFileName(),
                                Workspace.tracevault("ingest", log.toString()),
                                Files.size(log))
                        .computing("Encrypted tables, with indexes and summaries")
                        .checkedBy(() -> {
                            if (workspace.count("SELECT count(*) FROM connections") == 0) {
                                throw new IOException("no connections were found in " + log);
                            }
                        }));
    }
}
