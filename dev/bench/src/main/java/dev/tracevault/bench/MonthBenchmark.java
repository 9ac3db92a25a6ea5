package dev.tracevault.bench;

import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "month",
        description =
                "Queries one hour of a simulated month of five-minute commits, compacted, beside a vault of that hour alone.")
final class MonthBenchmark extends Benchmark {
    private static final int COMMITS_PER_HOUR = 12;
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final String TOTALS =
            "SELECT count(*), sum(packets), sum(bytes), count(DISTINCT src_ip), (SELECT sum(records) FROM sources) FROM flows";

    @Option(names = "--days", paramLabel = "N", description = "Default: 30.")
    private int days = 30;

    @Option(names = "--flows", paramLabel = "N", description = "Flows in each commit, up to 1364 (default: 1200).")
    private int flows = 1200;

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        int hour = days * 12;
        Path month = fill(workspace, "month", 0, days * 24);
        Path alone = fill(workspace, "hour", hour, hour + 1);
        List<String> totals = Workspace.onVault(month, Workspace.tracevault("sql", TOTALS));
        String before = workspace.output(totals);
        for (Path vault : List.of(alone, month)) {
            workspace.output(Workspace.onVault(vault, Workspace.tracevault("compact")));
        }
        System.out.print(Files.readString(workspace.file("stderr")));
        List<String> query = Workspace.tracevault(
                "report",
                "top",
                "--from",
                START.plusSeconds(3600L * hour).toString(),
                "--to",
                START.plusSeconds(3600L * (hour + 1)).toString());
        if (!workspace.output(totals).equals(before)
                || !workspace
                        .output(Workspace.onVault(month, query))
                        .equals(workspace.output(Workspace.onVault(alone, query)))) {
            throw new IOException("compaction changed a total");
        }
        return List.of(List.of(
                new Contender("that hour alone", Workspace.onVault(alone, query), 0)
                        .computing("The hour's top ten sources"),
                new Contender("the month", Workspace.onVault(month, query), 0)));
    }

    /** Fills a vault from this process, since starting a process for each commit would take hours. */
    private Path fill(Workspace workspace, String name, int fromHour, int toHour) {
        Vault vault = Vault.openOrCreate(workspace.file(name), Keystore.at(workspace.file("keystore")));
        for (int commit = fromHour * COMMITS_PER_HOUR; commit < toHour * COMMITS_PER_HOUR; commit++) {
            RandomFlows.commit(
                    vault,
                    commit + 1L,
                    List.of(RandomFlows.datagram(
                            new SplittableRandom(commit), flows, 0, START.getEpochSecond() + 300L * commit)));
        }
        return workspace.file(name);
    }
}
