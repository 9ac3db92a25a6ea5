package dev.tracevault.federation.roster;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.roster.RosterMessages.Members;
import dev.tracevault.federation.roster.RosterMessages.RosterDigest;
import dev.tracevault.federation.routing.Routing;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps the rosters of all peers equal. Neighbours forward each change, and compare digests to find any change that was
 * lost.
 */
public final class RosterGossip {
    private final Network network;
    private final Routing routing;
    private final Roster roster;

    /**
     * A peer that has left has no neighbours, but must still forward the announcement of a peer that leaves at the same
     * time.
     */
    private List<Contact> neighboursAtLeaving = List.of();

    public RosterGossip(Network network, Routing routing, Roster roster) {
        this.network = network;
        this.routing = routing;
        this.roster = roster;
    }

    /** Call it before the peer joins. */
    public void start() {
        network.on(Members.class, (from, heard) -> {
            List<Member> changed = roster.merge(heard.members());
            if (!changed.isEmpty()) {
                tellNeighbours(new Members(changed));
            }
        });
        network.on(RosterDigest.class, (from, theirs) -> {
            if (theirs.digest() != roster.digest()) {
                network.send(from, new Members(roster.members()));
            }
        });
        // Messages keep their order, so a newcomer has its neighbours' rosters before their answers to its first query.
        routing.onKeysChanged(() -> {
            tellNeighbours(new Members(roster.members()));
            tellNeighbours(new RosterDigest(roster.digest()));
        });
        network.every(network.heartbeatPeriod(), () -> {
            tellNeighbours(new RosterDigest(roster.digest()));
            return true;
        });
    }

    /** Call it before the peer hands over its keys. */
    public void announceLeaving() {
        neighboursAtLeaving = routing.neighbours();
        tellNeighbours(new Members(List.of(roster.leave())));
    }

    private void tellNeighbours(Message message) {
        Stream.concat(routing.neighbours().stream(), neighboursAtLeaving.stream())
                .distinct()
                .forEach(neighbour -> network.send(neighbour, message));
    }
}
