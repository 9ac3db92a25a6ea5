package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Network;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The peers whose zones touch this peer's. A neighbour is confirmed once it has sent a heartbeat itself; until then it
 * is known only through other peers.
 */
final class Neighbours {
    /** For this many failure timeouts, other peers' reports of a failed peer are ignored. */
    private static final int TIMEOUTS_TO_STAY_EXCLUDED = 3;

    static final class Entry {
        Claim claim;
        long heardMicros;
        boolean isConfirmed;
        List<Claim> itsNeighbours = List.of();

        Entry(Claim claim, long heardMicros) {
            this.claim = claim;
            this.heardMicros = heardMicros;
        }
    }

    private final Network network;
    private final Torus torus;
    private final Map<Contact, Entry> entries = new LinkedHashMap<>();
    private final Map<Contact, Long> failedAtMicros = new HashMap<>();

    Neighbours(Network network, Torus torus) {
        this.network = network;
        this.torus = torus;
    }

    /**
     * Records a claim that came from the peer itself. Returns whether the peer was a confirmed neighbour and still is.
     */
    boolean onHeartbeat(Claim claim, List<Claim> itsNeighbours, List<Zone> own) {
        failedAtMicros.remove(claim.contact());
        if (!touches(claim, own)) {
            entries.remove(claim.contact());
            return false;
        }
        Entry entry = entries.computeIfAbsent(claim.contact(), unused -> new Entry(claim, 0));
        boolean wasConfirmed = entry.isConfirmed;
        entry.claim = claim;
        entry.heardMicros = network.nowMicros();
        entry.isConfirmed = true;
        entry.itsNeighbours = itsNeighbours;
        return wasConfirmed;
    }

    /** Records a claim that another peer passed on. Returns whether it adds a new neighbour. */
    boolean onRelayedClaim(Claim claim, List<Zone> own) {
        Entry known = entries.get(claim.contact());
        if (known != null) {
            known.claim = claim.version() > known.claim.version() ? claim : known.claim;
            return false;
        }
        if (claim.contact().equals(network.self())
                || failedAtMicros.containsKey(claim.contact())
                || !touches(claim, own)) {
            return false;
        }
        entries.put(claim.contact(), new Entry(claim, network.nowMicros()));
        return true;
    }

    /** Any message shows that its sender is alive, because a heartbeat may be queued behind rows. */
    void noteAlive(Contact contact) {
        Entry entry = entries.get(contact);
        if (entry != null && entry.isConfirmed) {
            entry.heardMicros = network.nowMicros();
        }
    }

    void keepThoseTouching(List<Zone> own) {
        entries.values().removeIf(entry -> !touches(entry.claim, own));
    }

    List<Entry> removeSilent() {
        failedAtMicros
                .values()
                .removeIf(micros ->
                        network.isOlder(micros, network.failureTimeout().multipliedBy(TIMEOUTS_TO_STAY_EXCLUDED)));
        List<Entry> silent = entries.values().stream()
                .filter(entry -> network.isOlder(entry.heardMicros, network.failureTimeout()))
                .toList();
        for (Entry entry : silent) {
            entries.remove(entry.claim.contact());
            failedAtMicros.put(entry.claim.contact(), network.nowMicros());
        }
        return silent;
    }

    /**
     * Returns the neighbour nearest to the key, among those nearer than {@code within}. Neighbours that have missed
     * heartbeats are chosen last.
     */
    @Nullable
    Contact nearest(long key, double within) {
        Contact best = null;
        double least = Double.MAX_VALUE;
        boolean isBestLate = true;
        for (Entry entry : entries.values()) {
            boolean isLate =
                    network.isOlder(entry.heardMicros, network.failureTimeout().dividedBy(2));
            for (Zone zone : entry.claim.zones()) {
                double distance = torus.distance(zone, key);
                if (distance < within && (isLate == isBestLate ? distance < least : isBestLate)) {
                    best = entry.claim.contact();
                    least = distance;
                    isBestLate = isLate;
                }
            }
        }
        return best;
    }

    /** Returns the zones that border this peer's own and that no known neighbour owns. */
    List<Zone> holes(List<Zone> own) {
        List<Zone> covered = Stream.concat(own.stream(), zones().stream()).toList();
        return own.stream()
                .flatMap(zone -> torus.beside(zone)
                        .flatMap(next -> next.without(covered))
                        .filter(gap -> torus.touch(zone, gap)))
                .distinct()
                .toList();
    }

    List<Contact> contacts() {
        return List.copyOf(entries.keySet());
    }

    List<Claim> all() {
        return entries.values().stream().map(entry -> entry.claim).toList();
    }

    List<Claim> confirmed() {
        return entries.values().stream()
                .filter(entry -> entry.isConfirmed)
                .map(entry -> entry.claim)
                .toList();
    }

    List<Zone> zones() {
        return entries.values().stream()
                .flatMap(entry -> entry.claim.zones().stream())
                .toList();
    }

    private boolean touches(Claim claim, List<Zone> own) {
        return claim.zones().stream().anyMatch(theirs -> own.stream().anyMatch(zone -> torus.touch(zone, theirs)));
    }
}
