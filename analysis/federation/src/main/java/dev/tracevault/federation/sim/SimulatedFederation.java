package dev.tracevault.federation.sim;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.query.Limits;
import dev.tracevault.federation.query.Peer;
import dev.tracevault.federation.query.QueryMessages;
import dev.tracevault.federation.query.SiteData;
import dev.tracevault.federation.roster.Roster;
import dev.tracevault.federation.roster.RosterGossip;
import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.routing.Routing;
import dev.tracevault.query.internal.ResultColumn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A federation of real peers on a simulated network. */
public final class SimulatedFederation {
    private static final Duration JOIN_LIMIT = Duration.ofMinutes(10);

    /** Limits the peers that are joining at once, for each hundred that have joined. */
    private static final int JOINERS_PER_HUNDRED = 20;

    /** One peer, and its layers. */
    public record Member(int number, SimulatedNetwork.Host host, Routing routing, RosterGossip gossip, Peer peer) {}

    /** The rows and the final message that a query has returned so far. */
    public static final class Answer {
        public final List<ResultColumn> columns = new ArrayList<>();
        public final List<List<@Nullable Object>> rows = new ArrayList<>();
        public @Nullable Message ending;
    }

    public final SimulatedNetwork network;
    public final List<Member> members = new ArrayList<>();

    private final int dimensions;
    private final Duration refresh;
    private final IntFunction<SiteData> sites;
    private boolean sharesRosters = true;
    private int started;
    private int joined;

    public SimulatedFederation(long seed, int dimensions, Duration refresh, IntFunction<SiteData> sites) {
        this.network = new SimulatedNetwork(seed);
        this.dimensions = dimensions;
        this.refresh = refresh;
        this.sites = sites;
    }

    /**
     * Turns roster gossip off, so that each roster holds only its own peer. Thousands of full rosters would not fit in
     * one process.
     */
    public SimulatedFederation withoutRosters() {
        sharesRosters = false;
        return this;
    }

    /** Adds peers, and returns once all have joined and have had time to find their neighbours. */
    public SimulatedFederation growTo(int size) {
        while (members.size() < size) {
            network.runUntil(() -> (started - joined) * 100 <= joined * JOINERS_PER_HUNDRED, JOIN_LIMIT);
            add();
        }
        network.runUntil(() -> joined == started, JOIN_LIMIT);
        network.runFor(SimulatedNetwork.FAILURE_TIMEOUT);
        return this;
    }

    /** Adds a peer, which joins through the first member and a random one. */
    public Member add() {
        SimulatedNetwork.Host host = network.addHost();
        Routing routing = new Can(host, dimensions);
        Roster roster = new Roster(host.self().name(), "", List.of(), serial -> false, all -> {});
        RosterGossip gossip = new RosterGossip(host, routing, roster);
        if (sharesRosters) {
            gossip.start();
        }
        Member member = new Member(
                started,
                host,
                routing,
                gossip,
                new Peer(host, routing, roster, sites.apply(started), Limits.STANDARD, refresh, line -> {}));
        started++;
        member.peer()
                .join(
                        members.isEmpty()
                                ? List.of()
                                : List.of(
                                        members.get(0).host().self(),
                                        anyMember().host().self()),
                        () -> joined++);
        members.add(member);
        return member;
    }

    public Member anyMember() {
        return members.get(network.random().nextInt(members.size()));
    }

    public void fail(Member member) {
        members.remove(member);
        member.host().fail();
    }

    /** Starts a query at the first member. The answer fills in as the simulation runs. */
    public Answer ask(String sql, QueryMessages.Strategy strategy, Duration timeout) {
        Answer answer = new Answer();
        members.get(0)
                .peer()
                .ask(
                        new Contact("analyst", "", network.random().nextLong()),
                        new QueryMessages.Ask(sql, QueryMessages.Span.ALL, timeout.toMillis(), strategy),
                        message -> {
                            if (message instanceof QueryMessages.Results results) {
                                answer.rows.addAll(results.rows());
                            } else if (message instanceof QueryMessages.Columns described) {
                                answer.columns.addAll(described.columns());
                            } else {
                                answer.ending = message;
                            }
                        });
        return answer;
    }
}
