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
 * Manages a peer's zones and their transfer between peers. No transfer waits for agreement. Instead, three rules make
 * the zones cover the key space again after any failure: heartbeats carry each claim two hops, the owner of the larger
 * of two overlapping zones gives the overlap up, and a gap that persists is taken by a peer next to it.
 */
final class ZoneManager {
    /**
     * A candidate to take over a failed peer's zones waits one heartbeat period for each better candidate, up to this
     * many.
     */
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

    /** The peer that took this peer's zones when it left; null until then. */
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

    /**
     * Gives a joining peer the whole zone that holds the key if this peer has other zones, and otherwise the half that
     * holds the key.
     */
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

    /**
     * Drops silent neighbours, sends heartbeats and takes over abandoned gaps. Returns the gaps that were found next to
     * this peer.
     */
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
        // Wait longer than any successor does. A gap lasts this long only if all peers that knew its owner have failed
        // too.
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
            // A peer that was alone owned the whole key space, and gives that up when it joins others.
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

    /** Changes this peer's zones, and announces them to both its old and its new neighbours. */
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
