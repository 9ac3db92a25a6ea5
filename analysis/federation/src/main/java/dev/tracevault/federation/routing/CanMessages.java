package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import java.util.List;

/** What {@link Can}s say to one another. */
public final class CanMessages {
    private CanMessages() {}

    /** Goes from neighbour to neighbour until it reaches the key's owner. */
    public record Routed(long key, int hops, Contact origin, Message payload) implements Message {
        public Routed {
            // No peer owns such a key, and the count of hops is all that ends a journey.
            if (key < 0 || key >= KeyRange.KEYS || hops < 0) {
                throw new IllegalArgumentException("not a route");
            }
        }
    }

    /** An errand: give me part of your zone. */
    public record Join() implements Message {}

    /** An errand: who are you? */
    public record Find(long request) implements Message {}

    /** An errand: I may be your neighbour, or your rival. */
    public record Introduce(Claim claim) implements Message {}

    public record Found(long request, Zone zone, int hops) implements Message {}

    /** The zones are now yours, as you have joined or I am leaving. */
    public record Grant(List<Zone> zones, List<Claim> neighbours, boolean isWelcome) implements Message {}

    public record Heartbeat(Claim claim, List<Claim> neighbours, boolean isReply) implements Message {}

    public record Flood(long id, Contact origin, Message content) implements Message {}
}
