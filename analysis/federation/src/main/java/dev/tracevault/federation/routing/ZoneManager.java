package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.routing.CanMessages.Grant;
import dev.tracevault.federation.routing.CanMessages.Heartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A peer's zones, and how they change hands. No change waits for agreement. Instead, heartbeats carry every claim two hops,
 * the larger of two overlapping zones yields, and a gap that lasts is taken by a peer beside it; so the zones come to tile
 * the space again after anything.
 */
final class ZoneManager {
    /** Heirs wait their turn, up to this many. */
    private static final int MAX_TAKEOVER_RANK = 4;

    final Neighbours neighbours;

    private final Network network;
    private final List<Runnable> listeners = new ArrayList<>();
    private Map<Zone, Long> holesSinceMicros = Map.of();
    private Claim claim;
    private @Nullable Contact successor;
    private boolean wasLastLossSilent;

    ZoneManager(Network network, Torus torus) {
        this.network = network;
        this.neighbours = new Neighbours(network, torus);
        this.claim = new Claim(network.self(), List.of(), 0);
        network.on(Heartbeat.class, (from, heartbeat) -> onHeartbeat(heartbeat));
        network.onAny(neighbours::noteAlive);
        network.on(Grant.class, (from, grant) -> accept(grant));
    }

    Claim claim() {
        return claim;
    }

    List<Zone> zones() {
        return claim.zones();
    }

    /** Set once it has left. */
    @Nullable
    Contact successor() {
        return successor;
    }

    boolean isCutOff() {
        return wasLastLossSilent && neighbours.confirmed().isEmpty();
    }

    void onChange(Runnable listener) {
        listeners.add(listener);
    }

    void ownAllKeys() {
        setZones(Stream.of(Zone.WHOLE), List.of());
    }

    /** Gives a newcomer the zone that holds the key if there are others, or else that half of it. */
    void admit(Contact newcomer, Zone zone, long key) {
        if (zone.depth() < KeyRange.KEY_BITS) {
            List<Zone> given = List.of(zones().size() > 1 ? zone : Zone.around(key, zone.depth() + 1));
            List<Claim> known = new ArrayList<>(neighbours.all());
            List<Zone> kept =
                    zones().stream().flatMap(own -> own.without(given)).toList();
            known.add(new Claim(network.self(), kept, claim.version() + 1));
            network.send(newcomer, new Grant(given, known, true));
            setZones(kept.stream(), List.of(new Claim(newcomer, given, 0)));
        }
    }

    void leave() {
        neighbours.confirmed().stream().min(Claim.successorOrder(zones())).ifPresent(chosen -> {
            successor = chosen.contact();
            network.send(chosen.contact(), new Grant(zones(), neighbours.all(), false));
            setZones(Stream.empty(), List.of());
        });
    }

    void onRelayedClaim(Claim other) {
        if (neighbours.onRelayedClaim(other, zones())) {
            network.send(other.contact(), heartbeat(false));
        }
    }

    /** Returns the gaps beside it that are still open. */
    List<Zone> onHeartbeatTimer() {
        neighbours.removeSilent().forEach(this::awaitTakeover);
        Heartbeat heartbeat = heartbeat(false);
        neighbours.contacts().forEach(contact -> network.send(contact, heartbeat));

        Map<Zone, Long> earlier = holesSinceMicros;
        holesSinceMicros = neighbours.holes(zones()).stream()
                .collect(Collectors.toMap(
                        hole -> hole,
                        hole -> earlier.getOrDefault(hole, network.nowMicros()),
                        Math::min,
                        LinkedHashMap::new));
        // Longer than any heir waits. It comes to this only when all who knew the owner have failed too.
        Duration abandoned = network.failureTimeout()
                .multipliedBy(2)
                .plus(network.heartbeatPeriod().multipliedBy(network.random().nextInt(MAX_TAKEOVER_RANK)));
        take(
                holesSinceMicros.entrySet().stream()
                        .filter(hole -> network.isOlder(hole.getValue(), abandoned))
                        .map(Map.Entry::getKey)
                        .toList(),
                List.of());
        return List.copyOf(holesSinceMicros.keySet());
    }

    private void awaitTakeover(Neighbours.Entry failed) {
        wasLastLossSilent |= failed.isConfirmed;
        Comparator<Claim> order = Claim.successorOrder(failed.claim.zones());
        long before = failed.itsNeighbours.stream()
                .filter(other -> !other.contact().equals(network.self()) && order.compare(other, claim) < 0)
                .count();
        network.after(
                network.heartbeatPeriod()
                        .multipliedBy(failed.isConfirmed ? Math.min(before, MAX_TAKEOVER_RANK) : MAX_TAKEOVER_RANK),
                () -> take(failed.claim.zones(), failed.itsNeighbours));
    }

    private void take(List<Zone> ownerless, List<Claim> around) {
        List<Zone> owned =
                Stream.of(zones(), neighbours.zones()).flatMap(List::stream).toList();
        List<Zone> free =
                ownerless.stream().flatMap(zone -> zone.without(owned)).toList();
        if (!free.isEmpty() && !zones().isEmpty()) {
            setZones(Stream.concat(zones().stream(), free.stream()), around);
        }
    }

    private void accept(Grant grant) {
        wasLastLossSilent = false;
        if (successor != null) {
            network.send(successor, new Grant(grant.zones(), grant.neighbours(), false));
        } else {
            // A peer that was alone had taken everything, and starts afresh.
            boolean wasAlone = grant.isWelcome() && neighbours.contacts().isEmpty();
            setZones(
                    Stream.concat(wasAlone ? Stream.empty() : zones().stream(), grant.zones().stream()),
                    grant.neighbours());
        }
    }

    private void onHeartbeat(Heartbeat heartbeat) {
        Claim other = heartbeat.claim();
        if (other.contact().equals(network.self())) {
            return;
        }
        boolean wasConfirmed = neighbours.onHeartbeat(other, heartbeat.neighbours(), zones());
        heartbeat.neighbours().forEach(this::onRelayedClaim);
        boolean losesTies = Contact.ORDER.compare(network.self(), other.contact()) > 0;
        List<Zone> lost = other.zones().stream()
                .filter(theirs -> zones().stream()
                        .anyMatch(own -> own.overlaps(theirs)
                                && (own.depth() < theirs.depth() || (own.depth() == theirs.depth() && losesTies))))
                .toList();
        if (!lost.isEmpty()) {
            setZones(zones().stream().flatMap(own -> own.without(lost)), List.of());
        } else if (!wasConfirmed && !heartbeat.isReply()) {
            network.send(other.contact(), heartbeat(true));
        }
    }

    /** Tells those who were its neighbours, and those who now are. */
    private void setZones(Stream<Zone> zones, List<Claim> around) {
        claim = new Claim(network.self(), Zone.merged(zones), claim.version() + 1);
        around.forEach(other -> neighbours.onRelayedClaim(other, zones()));
        Heartbeat news = new Heartbeat(
                claim,
                Stream.concat(neighbours.confirmed().stream(), around.stream())
                        .distinct()
                        .toList(),
                false);
        neighbours.contacts().forEach(contact -> network.send(contact, news));
        neighbours.keepThoseTouching(zones());
        listeners.forEach(Runnable::run);
    }

    private Heartbeat heartbeat(boolean isReply) {
        return new Heartbeat(claim, neighbours.confirmed(), isReply);
    }
}
