package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.routing.CanMessages.Find;
import dev.tracevault.federation.routing.CanMessages.Flood;
import dev.tracevault.federation.routing.CanMessages.Found;
import dev.tracevault.federation.routing.CanMessages.Introduce;
import dev.tracevault.federation.routing.CanMessages.Join;
import dev.tracevault.federation.routing.CanMessages.Routed;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A Content-Addressable Network (Ratnasamy and others, SIGCOMM 2001). Each peer owns zones of a torus, and knows only
 * its neighbours. A landmark is a peer whose address is known in advance, through which others join.
 */
public final class Can implements Routing {
    public static final int DIMENSIONS = 4;

    private static final int MAX_HOPS = 1000;
    private static final int MAX_RECENT_NEIGHBOURS = 8;

    /** A peer introduces itself through a landmark this often, which rejoins a network that has been partitioned. */
    private static final int HEARTBEATS_PER_INTRODUCTION = 8;

    private record PendingLookup(Consumer<Owner> answer, long askedMicros) {}

    private final Network network;
    private final Torus torus;
    private final ZoneManager zoneManager;
    private final Map<Long, PendingLookup> lookups = new HashMap<>();
    private final Map<Long, Long> floodsSeenMicros = new HashMap<>();
    private final Deque<Contact> recentNeighbours = new ArrayDeque<>();
    private List<Contact> landmarks = List.of();
    private long lastLookupId;
    private long heartbeats;
    private boolean hasLeft;

    public Can(Network network, int dimensions) {
        this.network = network;
        this.torus = new Torus(dimensions);
        this.zoneManager = new ZoneManager(network, torus);
        network.on(Routed.class, (from, routed) -> route(routed));
        network.on(Flood.class, this::flood);
        network.on(Found.class, (from, found) -> Optional.ofNullable(lookups.remove(found.request()))
                .ifPresent(pending ->
                        pending.answer().accept(new Owner(from, found.zone().keys(), found.hops()))));
    }

    @Override
    public void join(List<Contact> given) {
        landmarks = given;
        if (given.isEmpty()) {
            zoneManager.ownAllKeys();
        } else {
            sendThroughOthers(randomKey(), new Join());
        }
        network.every(network.heartbeatPeriod(), this::onHeartbeatTimer);
    }

    @Override
    public void leave() {
        hasLeft = true;
        zoneManager.leave();
    }

    @Override
    public void lookup(long key, Consumer<Owner> answer) {
        lookups.put(++lastLookupId, new PendingLookup(answer, network.nowMicros()));
        route(new Routed(key, 0, network.self(), new Find(lastLookupId)));
    }

    @Override
    public void multicast(Message message) {
        network.send(network.self(), new Flood(network.random().nextLong(), network.self(), message));
    }

    @Override
    public List<Contact> neighbours() {
        return zoneManager.neighbours.contacts();
    }

    @Override
    public List<KeyRange> keys() {
        return zoneManager.zones().stream().map(Zone::keys).toList();
    }

    @Override
    public boolean owns(long key) {
        return zoneOf(key) != null;
    }

    @Override
    public void onKeysChanged(Runnable listener) {
        zoneManager.onChange(listener);
    }

    @Override
    public boolean isCutOff() {
        return zoneManager.isCutOff();
    }

    private boolean onHeartbeatTimer() {
        lookups.values()
                .removeIf(pending -> network.isOlder(
                        pending.askedMicros(), network.failureTimeout().multipliedBy(4)));
        floodsSeenMicros
                .values()
                .removeIf(micros ->
                        network.isOlder(micros, network.failureTimeout().multipliedBy(8)));
        if (hasLeft) {
            return false;
        }
        zoneManager.neighbours.confirmed().forEach(claim -> remember(claim.contact()));
        Introduce introduction = new Introduce(zoneManager.claim());
        zoneManager.onHeartbeatTimer().forEach(hole -> sendThroughOthers(hole.first(), introduction));
        if (zoneManager.neighbours.contacts().isEmpty()) {
            sendThroughOthers(randomKey(), new Join());
        } else if (++heartbeats % HEARTBEATS_PER_INTRODUCTION == 0
                && !zoneManager.zones().isEmpty()) {
            sendThroughOthers(zoneManager.zones().get(0).first(), introduction);
        }
        return true;
    }

    private void remember(Contact contact) {
        if (!recentNeighbours.contains(contact)) {
            recentNeighbours.add(contact);
        }
        if (recentNeighbours.size() > MAX_RECENT_NEIGHBOURS) {
            recentNeighbours.remove();
        }
    }

    /**
     * Sends through one landmark and one recent neighbour, in case either has gone. If both copies of a Join arrive,
     * the peer simply gets two zones.
     */
    private void sendThroughOthers(long key, Message payload) {
        for (List<Contact> candidates : List.of(landmarks, List.copyOf(recentNeighbours))) {
            if (!candidates.isEmpty()) {
                network.send(
                        candidates.get(network.random().nextInt(candidates.size())),
                        new Routed(key, 0, network.self(), payload));
            }
        }
    }

    private void route(Routed routed) {
        Zone zone = zoneOf(routed.key());
        if (zone == null) {
            double distance = zoneManager.zones().stream()
                    .mapToDouble(own -> torus.distance(own, routed.key()))
                    .min()
                    .orElse(Double.MAX_VALUE);
            Contact next = zoneManager.successor() == null
                    ? zoneManager.neighbours.nearest(routed.key(), distance)
                    : zoneManager.successor();
            if (next != null && routed.hops() < MAX_HOPS) {
                network.send(next, new Routed(routed.key(), routed.hops() + 1, routed.origin(), routed.payload()));
            }
        } else if (routed.payload() instanceof Find find) {
            network.send(routed.origin(), new Found(find.request(), zone, routed.hops()));
        } else if (routed.payload() instanceof Introduce introduce) {
            zoneManager.onRelayedClaim(introduce.claim());
        } else if (!routed.origin().equals(network.self()) && !hasLeft) {
            zoneManager.admit(routed.origin(), zone, routed.key());
        }
    }

    private void flood(Contact from, Flood flood) {
        if (floodsSeenMicros.putIfAbsent(flood.id(), network.nowMicros()) == null) {
            zoneManager.neighbours.contacts().stream()
                    .filter(next -> !next.equals(from))
                    .forEach(next -> network.send(next, flood));
            network.deliver(flood.origin(), flood.content());
        }
    }

    private @Nullable Zone zoneOf(long key) {
        for (Zone zone : zoneManager.zones()) {
            if (zone.holds(key)) {
                return zone;
            }
        }
        return null;
    }

    private long randomKey() {
        return network.random().nextLong(KeyRange.KEYS);
    }
}
