package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.StopSignal;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FederationOptions;
import dev.tracevault.cli.options.Quantities;
import dev.tracevault.cli.options.VaultOption;
import dev.tracevault.cli.output.Console;
import dev.tracevault.federation.query.Limits;
import dev.tracevault.federation.site.RunningPeer;
import dev.tracevault.federation.site.Sharing;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Take part in a federation, until stopped. It shares only what you name.")
final class PeerRunCommand implements Subcommand {
    @Option(names = "--identity", paramLabel = "FILE", required = true, description = "From peer invite.")
    private Path identity = Path.of("");

    @Option(names = "--listen", paramLabel = "HOST:PORT", description = "Default: 127.0.0.1:8421.")
    private String listen = "8421";

    @Option(
            names = "--advertise",
            paramLabel = "HOST:PORT",
            description = "Where other peers reach it, if not at --listen.")
    private @Nullable String advertised;

    @Option(
            names = "--join",
            paramLabel = "HOST:PORT",
            split = ",",
            description = "Peers to join through. The first peer has none.")
    private List<String> landmarks = new ArrayList<>();

    @Option(
            names = "--failure-timeout",
            paramLabel = "TIME",
            description = "The silence after which a peer counts as failed; alike at all sites (default: 10s).")
    private String failureTimeout = "10s";

    @Option(
            names = "--refresh",
            paramLabel = "TIME",
            description = "How often published tables are renewed (default: 30s).")
    private String refresh = "30s";

    @Option(names = "--max-queries", paramLabel = "N", description = "Queries that it serves at once (default: 4).")
    private int maxQueries = Limits.STANDARD.queriesAtOnce();

    @Option(
            names = "--max-rows",
            paramLabel = "N",
            description = "Result rows that it sends for one query (default: 1000000).")
    private long maxRows = Limits.STANDARD.rows();

    @Mixin
    private SharingOptions sharing;

    @Mixin
    private VaultOption vault;

    @Override
    public int run(Console console) throws IOException {
        InetSocketAddress address = Quantities.address("--listen", listen);
        Duration period = Quantities.duration("--refresh", refresh);
        if (address.getAddress().isAnyLocalAddress() && advertised == null) {
            throw new UsageException("others cannot reach " + listen + "; say where they can with --advertise");
        }
        if (maxQueries < 1 || maxRows < 1 || period.toMinutes() > 20) {
            throw new UsageException("--max-queries and --max-rows must be at least 1, and --refresh at most 20m");
        }
        RunningPeer.Settings settings = new RunningPeer.Settings(
                identity,
                address,
                advertised == null ? null : FederationOptions.address("--advertise", advertised),
                landmarks.stream()
                        .map(landmark -> FederationOptions.address("--join", landmark))
                        .toList(),
                Quantities.duration("--failure-timeout", failureTimeout),
                period,
                new Limits(maxQueries, maxRows, Limits.STANDARD.memoryBytes(), Limits.STANDARD.time()));
        Sharing shared = sharing.value();
        try (RunningPeer peer = RunningPeer.start(vault.open(console), shared, settings, console::tell)) {
            peer.awaitJoined();
            StopSignal stop = new StopSignal();
            console.tell(peer.description());
            stop.await();
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted");
        }
        return ExitStatus.DONE;
    }
}
