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

/** A Content-Addressable Network (Ratnasamy and others, SIGCOMM 2001): each peer owns boxes of a torus, and knows only its neighbours. */
public final class Can implements Routing {
    public static final int DIMENSIONS = 4;

    private static final int MAX_HOPS = 1000;
    private static final int MAX_ACQUAINTANCES = 8;

    /** Every so many beats it makes itself known through a landmark, which mends a split network. */
    private static final int BEATS_PER_INTRODUCTION = 8;

    private record Asking(Consumer<Owner> answer, long askedMicros) {}

    private final Network network;
    private final Torus torus;
    private final Territory territory;
    private final Map<Long, Asking> lookups = new HashMap<>();
    private final Map<Long, Long> floodsSeenMicros = new HashMap<>();
    private final Deque<Contact> acquaintances = new ArrayDeque<>();
    private List<Contact> landmarks = List.of();
    private long requests;
    private long beats;
    private boolean hasLeft;

    public Can(Network network, int dimensions) {
        this.network = network;
        this.torus = new Torus(dimensions);
        this.territory = new Territory(network, torus);
        network.on(Routed.class, (from, routed) -> route(routed));
        network.on(Flood.class, this::flood);
        network.on(Found.class, (from, found) -> Optional.ofNullable(lookups.remove(found.request()))
                .ifPresent(asking ->
                        asking.answer().accept(new Owner(from, found.zone().keys(), found.hops()))));
    }

    @Override
    public void join(List<Contact> given) {
        landmarks = given;
        if (given.isEmpty()) {
            territory.found();
        } else {
            sendThroughOthers(randomKey(), new Join());
        }
        network.every(network.pulse(), this::beat);
    }

    @Override
    public void leave() {
        hasLeft = true;
        territory.leave();
    }

    @Override
    public void lookup(long key, Consumer<Owner> answer) {
        lookups.put(++requests, new Asking(answer, network.nowMicros()));
        route(new Routed(key, 0, network.self(), new Find(requests)));
    }

    @Override
    public void multicast(Message message) {
        network.send(network.self(), new Flood(network.random().nextLong(), network.self(), message));
    }

    @Override
    public List<Contact> neighbours() {
        return territory.neighbours.contacts();
    }

    @Override
    public List<KeyRange> keys() {
        return territory.zones().stream().map(Zone::keys).toList();
    }

    @Override
    public boolean owns(long key) {
        return zoneOf(key) != null;
    }

    @Override
    public void onKeysChanged(Runnable listener) {
        territory.onChange(listener);
    }

    @Override
    public boolean isCutOff() {
        return territory.isCutOff();
    }

    private boolean beat() {
        lookups.values()
                .removeIf(asking ->
                        network.isOlder(asking.askedMicros(), network.patience().multipliedBy(4)));
        floodsSeenMicros
                .values()
                .removeIf(micros -> network.isOlder(micros, network.patience().multipliedBy(8)));
        if (hasLeft) {
            return false;
        }
        territory.neighbours.confirmed().forEach(claim -> remember(claim.contact()));
        Introduce introduction = new Introduce(territory.claim());
        territory.beat().forEach(hole -> sendThroughOthers(hole.first(), introduction));
        if (territory.neighbours.contacts().isEmpty()) {
            sendThroughOthers(randomKey(), new Join());
        } else if (++beats % BEATS_PER_INTRODUCTION == 0 && !territory.zones().isEmpty()) {
            sendThroughOthers(territory.zones().get(0).first(), introduction);
        }
        return true;
    }

    private void remember(Contact contact) {
        if (!acquaintances.contains(contact)) {
            acquaintances.add(contact);
        }
        if (acquaintances.size() > MAX_ACQUAINTANCES) {
            acquaintances.remove();
        }
    }

    /** Through one landmark and one earlier neighbour, in case either is gone. Two welcomes would only add up. */
    private void sendThroughOthers(long key, Message errand) {
        for (List<Contact> ways : List.of(landmarks, List.copyOf(acquaintances))) {
            if (!ways.isEmpty()) {
                network.send(
                        ways.get(network.random().nextInt(ways.size())), new Routed(key, 0, network.self(), errand));
            }
        }
    }

    private void route(Routed routed) {
        Zone zone = zoneOf(routed.key());
        if (zone == null) {
            double distance = territory.zones().stream()
                    .mapToDouble(own -> torus.distance(own, routed.key()))
                    .min()
                    .orElse(Double.MAX_VALUE);
            Contact next =
                    territory.heir() == null ? territory.neighbours.nearest(routed.key(), distance) : territory.heir();
            if (next != null && routed.hops() < MAX_HOPS) {
                network.send(next, new Routed(routed.key(), routed.hops() + 1, routed.origin(), routed.errand()));
            }
        } else if (routed.errand() instanceof Find find) {
            network.send(routed.origin(), new Found(find.request(), zone, routed.hops()));
        } else if (routed.errand() instanceof Introduce introduce) {
            territory.hearOf(introduce.claim());
        } else if (!routed.origin().equals(network.self()) && !hasLeft) {
            territory.admit(routed.origin(), zone, routed.key());
        }
    }

    private void flood(Contact from, Flood flood) {
        if (floodsSeenMicros.putIfAbsent(flood.id(), network.nowMicros()) == null) {
            territory.neighbours.contacts().stream()
                    .filter(next -> !next.equals(from))
                    .forEach(next -> network.send(next, flood));
            network.deliver(flood.origin(), flood.content());
        }
    }

    private @Nullable Zone zoneOf(long key) {
        for (Zone zone : territory.zones()) {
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
