package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import java.util.Comparator;
import java.util.List;

/** The zones that a peer says it owns. A higher version replaces a lower. */
public record Claim(Contact contact, List<Zone> zones, long version) {
    long volume() {
        return zones.stream().mapToLong(Zone::size).sum();
    }

    /**
     * Orders the candidates to take over some zones: first those that can merge a zone with their own, then those with
     * the fewest keys.
     */
    static Comparator<Claim> successorOrder(List<Zone> orphaned) {
        return Comparator.<Claim, Boolean>comparing(claim ->
                        claim.zones.stream().noneMatch(zone -> orphaned.stream().anyMatch(zone::isSiblingOf)))
                .thenComparingLong(Claim::volume)
                .thenComparing(Claim::contact, Contact.ORDER);
    }
}
