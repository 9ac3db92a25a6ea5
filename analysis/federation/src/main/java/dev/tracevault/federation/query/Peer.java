package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.query.QueryMessages.Advance;
import dev.tracevault.federation.query.QueryMessages.Ask;
import dev.tracevault.federation.query.QueryMessages.Failure;
import dev.tracevault.federation.query.QueryMessages.Outcome;
import dev.tracevault.federation.query.QueryMessages.Progress;
import dev.tracevault.federation.query.QueryMessages.Results;
import dev.tracevault.federation.query.QueryMessages.Start;
import dev.tracevault.federation.query.QueryMessages.Stop;
import dev.tracevault.federation.roster.Roster;
import dev.tracevault.federation.routing.Routing;
import dev.tracevault.federation.store.MemoryStorage;
import dev.tracevault.federation.store.Provider;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One member of a federation, after PIER (Huebsch and others, VLDB 2003). Call it only on its network's thread. */
public final class Peer {
    private static final int MAX_CLIENT_QUERIES = 16;

    final Network network;
    final Routing routing;
    final Roster roster;
    final Provider provider;
    final SiteData data;
    final Limits limits;
    final Consumer<String> log;
    final Publisher publisher;

    private final Map<Contact, QueryPreparation> preparations = new HashMap<>();
    private final Map<Long, QueryCoordination> coordinations = new HashMap<>();
    private final Map<Long, SiteExecution> executions = new HashMap<>();

    /** The queries that were stopped recently, because a Stop can arrive before its Start. */
    private final Set<Long> stopped = new HashSet<>();

    private boolean hasJoined;

    /** {@code refresh} is how often the peer renews the tables that it publishes. */
    public Peer(
            Network network,
            Routing routing,
            Roster roster,
            SiteData data,
            Limits limits,
            Duration refresh,
            Consumer<String> log) {
        this.network = network;
        this.routing = routing;
        this.roster = roster;
        this.provider =
                new Provider(network, routing, new MemoryStorage(limits.memoryBytes() * limits.queriesAtOnce()));
        this.data = data;
        this.limits = limits;
        this.log = log;
        this.publisher = new Publisher(this, refresh);
        network.on(Ask.class, (client, ask) -> ask(client, ask, message -> network.send(client, message)));
        network.on(Start.class, this::execute);
        network.on(Advance.class, (from, advance) -> Optional.ofNullable(executions.get(advance.query()))
                .ifPresent(execution -> execution.advance(advance.round())));
        network.on(QueryMessages.Taken.class, (from, taken) -> Optional.ofNullable(executions.get(taken.query()))
                .ifPresent(execution -> execution.taken(taken.rows())));
        network.on(Stop.class, (from, stop) -> stop(stop.query()));
        network.on(Progress.class, (site, progress) -> coordination(progress.query())
                .ifPresent(running -> running.receive(site, progress)));
        network.on(Results.class, (site, results) -> coordination(results.query())
                .ifPresent(running -> running.receive(site, results)));
        network.on(Failure.class, (site, failure) -> coordination(failure.query())
                .ifPresent(running -> running.end(failure)));
    }

    public void join(List<Contact> landmarks, Runnable onJoined) {
        routing.onKeysChanged(() -> {
            if (!hasJoined) {
                hasJoined = true;
                publisher.start();
                onJoined.run();
            }
        });
        provider.start();
        routing.join(landmarks);
    }

    /**
     * Starts to leave the federation. Keep the network running for a moment afterwards, and while {@link
     * #isHandingOver} is true.
     */
    public void leave() {
        List.copyOf(preparations.values()).forEach(preparation -> preparation.fail("the peer is stopping"));
        publisher.stop();
        routing.leave();
    }

    public boolean isHandingOver() {
        return provider.isHandingOver();
    }

    /**
     * Runs a client's query. {@code answer} receives the columns, the rows, and an outcome or a failure. A client may
     * run one query at a time.
     */
    public void ask(Contact client, Ask ask, Consumer<Message> answer) {
        if (preparations.size() >= MAX_CLIENT_QUERIES || preparations.containsKey(client)) {
            answer.accept(new Failure(0, "the peer is busy with other queries; try again"));
            return;
        }
        QueryPreparation preparation = new QueryPreparation(this, ask, client.name(), message -> {
            if (message instanceof Outcome || message instanceof Failure) {
                preparations.remove(client);
            }
            answer.accept(message);
        });
        preparations.put(client, preparation);
        preparation.begin();
    }

    /** Cancels the query of a client that has disconnected. */
    public void abandon(Contact client) {
        Optional.ofNullable(preparations.get(client))
                .ifPresent(preparation -> preparation.fail("the query was cancelled"));
    }

    QueryCoordination coordinate(Start start, Supplier<Set<String>> expectedSites, Consumer<Message> answer) {
        QueryCoordination coordination = new QueryCoordination(this, start, expectedSites, answer);
        coordinations.put(start.query(), coordination);
        coordination.begin();
        return coordination;
    }

    Optional<QueryCoordination> coordination(long query) {
        return Optional.ofNullable(coordinations.get(query));
    }

    void forgetCoordination(long query) {
        coordinations.remove(query);
    }

    private void execute(Contact coordinator, Start start) {
        long query = start.query();
        if (stopped.contains(query) || executions.containsKey(query)) {
            return;
        }
        if (executions.size() >= limits.queriesAtOnce()) {
            network.send(
                    coordinator, new Failure(query, network.self().name() + " is busy with other queries; try again"));
            return;
        }
        SiteExecution execution = new SiteExecution(this, coordinator, start);
        executions.put(query, execution);
        // Stop at the deadline, in case the coordinator fails and never sends a Stop.
        network.after(
                Duration.ofMillis(Math.min(start.timeoutMillis(), limits.time().toMillis()))
                        .plus(network.heartbeatPeriod()),
                () -> stop(query));
        execution.begin();
    }

    private void stop(long query) {
        Optional.ofNullable(executions.remove(query)).ifPresent(SiteExecution::close);
        if (stopped.add(query)) {
            network.after(network.failureTimeout(), () -> stopped.remove(query));
        }
    }
}
