package dev.tracevault.bench;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "query", description = "Answers questions about a small vault, the demo's.")
final class QueryBenchmark extends Benchmark {
    private static final String TOP_SOURCES = "SELECT src_ip, sum(bytes) FROM flows GROUP BY 1 ORDER BY 2 DESC LIMIT 5";

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        String vault = workspace.file("small").toString();
        workspace.output(Workspace.tracevault("demo", "--vault", vault));
        return List.of(List.of(
                new Contender("sql, top five sources", Workspace.tracevault("sql", "--vault", vault, TOP_SOURCES), 0)
                        .computing("One sum"),
                new Contender("report top", Workspace.tracevault("report", "top", "--vault", vault), 0)
                        .computing("Three sums"),
                new Contender("report summary", Workspace.tracevault("report", "summary", "--vault", vault), 0)
                        .computing("Totals of every table"),
                new Contender("status", Workspace.tracevault("status", "--vault", vault), 0)
                        .computing("Sizes, from the log"),
                new Contender("--version", Workspace.tracevault("--version"), 0).computing("Nothing")));
    }
}
