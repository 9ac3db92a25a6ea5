package dev.tracevault.federation.site;

import dev.tracevault.federation.query.Limits;
import dev.tracevault.federation.tls.Authority;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.model.Cells;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Micros;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.ReferenceTables;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three sites on loopback, each with a vault of its own and some rows of two tables. */
public final class FederationDemo implements AutoCloseable {
    public static final String QUERY = """
            SELECT I.fingerprint, count(*) * sum(R.weight) AS wcnt
            FROM intrusions I, reputation R WHERE R.address = I.address
            GROUP BY I.fingerprint HAVING wcnt > 1.5 ORDER BY wcnt DESC\
            """;

    /**
     * A site's data: its intrusions, each an address and a fingerprint, and the one address that it gives a reputation.
     */
    public record Site(String name, List<List<String>> intrusions, String rated, double weight) {}

    public static final List<Site> SITES = List.of(
            new Site("oslo", List.of(List.of("192.0.2.1", "F1"), List.of("192.0.2.2", "F1")), "192.0.2.3", 0.2),
            new Site("lima", List.of(List.of("192.0.2.3", "F2"), List.of("192.0.2.1", "F2")), "192.0.2.2", 0.5),
            new Site("pune", List.of(List.of("192.0.2.3", "F1")), "192.0.2.1", 0.8));

    private final Path folder;
    private final Deque<RunningPeer> peers = new ArrayDeque<>();

    /** The folder must be empty. */
    public FederationDemo(Path folder) {
        this.folder = folder;
    }

    /** Returns the address of a peer. */
    public String start() throws InterruptedException {
        Authority authority = Authority.create(folder.resolve("federation"));
        for (Site site : SITES) {
            authority.invite(site.name(), identityOf(site));
            RunningPeer peer = RunningPeer.start(
                    vaultOf(site),
                    new Sharing(
                            Map.of("intrusions", List.of(), "reputation", List.of()),
                            Map.of(),
                            Map.of("reputation", "address"),
                            false,
                            true),
                    new RunningPeer.Settings(
                            identityOf(site),
                            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                            null,
                            peers.stream().limit(1).map(RunningPeer::address).toList(),
                            Duration.ofSeconds(10),
                            Duration.ofSeconds(30),
                            Limits.STANDARD),
                    line -> {});
            peers.add(peer);
            peer.awaitJoined();
        }
        return peers.element().address();
    }

    public Path identityOf(Site site) {
        return folder.resolve(site.name() + ".id");
    }

    @Override
    public void close() {
        peers.forEach(RunningPeer::close);
    }

    private Vault vaultOf(Site site) {
        Vault vault =
                Vault.openOrCreate(folder.resolve(site.name()), Keystore.at(folder.resolve(site.name() + ".keys")));
        Table intrusions = ReferenceTables.define(
                "intrusions", new TreeMap<>(Map.of("address", ColumnType.TEXT, "fingerprint", ColumnType.TEXT)));
        Table reputation = ReferenceTables.define(
                "reputation", new TreeMap<>(Map.of("address", ColumnType.TEXT, "weight", ColumnType.DOUBLE)));
        try (Transaction transaction = vault.begin(null)) {
            site.intrusions().forEach(values -> add(transaction, intrusions, values));
            add(transaction, reputation, List.of(site.rated(), site.weight()));
            Stream.of(intrusions, reputation).forEach(transaction::define);
            transaction.commit();
        }
        return vault;
    }

    private static void add(Transaction transaction, Table table, List<?> values) {
        RowWriter row = transaction.newSink().writer(table);
        row.begin(Micros.of(Instant.now()), 0);
        IntStream.range(0, values.size())
                .forEach(index ->
                        Cells.set(row, ReferenceTables.ownColumns(table).get(index), values.get(index)));
        row.end();
    }
}
