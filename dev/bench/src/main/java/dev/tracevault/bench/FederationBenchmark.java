package dev.tracevault.bench;

import dev.tracevault.federation.tls.Authority;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "federation",
        description = "Asks five peers for their top ten sources, beside one vault that has all their flows.")
final class FederationBenchmark extends Benchmark {
    private static final int PEERS = 5;
    private static final int FLOWS_PER_DATAGRAM = 1000;
    private static final int WARM_UP_RUNS = 15;
    private static final long START_SECONDS =
            Instant.parse("2026-01-01T00:00:00Z").getEpochSecond();
    private static final String QUERY =
            "SELECT src_ip, sum(bytes) AS total FROM flows GROUP BY src_ip ORDER BY total DESC, src_ip LIMIT 10";

    @Option(names = "--flows", paramLabel = "N", description = "Flows at each peer (default: 1000000).")
    private int flows = 1_000_000;

    @Override
    List<List<Contender>> prepare(Workspace workspace) throws IOException, InterruptedException {
        Keystore keystore = Keystore.at(workspace.file("keystore"));
        Authority authority = Authority.create(workspace.file("federation"));
        List<String> via = new ArrayList<>();
        for (int peer = 0; peer < PEERS; peer++) {
            SplittableRandom random = new SplittableRandom(peer);
            List<ByteBuffer> datagrams = IntStream.range(0, flows / FLOWS_PER_DATAGRAM)
                    .mapToObj(number -> RandomFlows.datagram(random, FLOWS_PER_DATAGRAM, 0, START_SECONDS + number))
                    .toList();
            Path own = workspace.file("vault" + peer);
            Stream.of(own, workspace.file("all"))
                    .forEach(vault -> RandomFlows.commit(
                            Vault.openOrCreate(vault, keystore), random.nextLong(Long.MAX_VALUE), datagrams));
            Path identity = workspace.file("identity" + peer);
            authority.invite("site" + peer, identity);
            List<String> command = new ArrayList<>(Workspace.onVault(
                    own, Workspace.tracevault("peer", "run", "--share=flows", "--listen=0", "--identity=" + identity)));
            via.stream().limit(1).forEach(first -> command.add("--join=" + first));
            Path log = workspace.file("log" + peer);
            workspace.startServer(command, log);
            via.add(Files.readString(log)
                    .replaceFirst("(?s).*listening on ", "")
                    .strip());
        }
        List<String> federated = Workspace.tracevault(
                "sql", "--federated", "--identity=" + workspace.file("identity0"), "--via=" + via.get(0), QUERY);
        List<String> pooled = Workspace.onVault(workspace.file("all"), Workspace.tracevault("sql", QUERY));
        for (int run = 0; run < WARM_UP_RUNS; run++) {
            if (!workspace.output(federated).equals(workspace.output(pooled))) {
                throw new IOException("the two answers differ");
            }
        }
        return List.of(List.of(
                new Contender("one vault", pooled, 0).computing("Top ten sources"),
                new Contender("five peers", federated, 0)));
    }
}
