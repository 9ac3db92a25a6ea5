package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.output.Console;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.site.FederationClient;
import dev.tracevault.federation.tls.Identity;
import dev.tracevault.federation.tls.PeerAddresses;
import dev.tracevault.query.internal.Engine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach a federation, as a client. */
public final class FederationOptions {
    @Option(
            names = "--identity",
            paramLabel = "FILE",
            description = "Your identity in a federation (default: TRACEVAULT_IDENTITY).")
    private @Nullable String identity;

    @Option(
            names = "--via",
            paramLabel = "HOST:PORT",
            description = "The peer to ask through (default: 127.0.0.1:8421).")
    private @Nullable String via;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "When a federated query ends with what it has (default: 30s).")
    private @Nullable String timeout;

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            description = "For federated joins: auto (the default), hash or fetch.")
    private QueryMessages.Strategy strategy = QueryMessages.Strategy.AUTO;

    public static String address(String option, String text) {
        return PeerAddresses.show(Quantities.address(option, text));
    }

    public boolean isGiven() {
        return identity != null || via != null || timeout != null;
    }

    /** Returns a factory of clients. Its argument is told which sites answered each query. */
    public Function<Consumer<QueryMessages.Outcome>, Engine> clients(Console console) {
        String file = identity == null ? console.environment().getOrDefault("TRACEVAULT_IDENTITY", "") : identity;
        if (file.isEmpty()) {
            throw new UsageException("give your --identity in the federation");
        }
        String peer = address("--via", Objects.requireNonNullElse(via, "8421"));
        Duration limit = timeout == null
                ? FederationClient.STANDARD_TIMEOUT
                : Quantities.duration("--timeout", timeout.matches("\\d+") ? timeout + "s" : timeout);
        Identity own = Identity.read(Path.of(file));
        return outcomes -> new FederationClient(own, peer, limit, strategy, outcomes);
    }
}
