package dev.tracevault.federation.routing;

import dev.tracevault.federation.net.Contact;
import dev.tracevault.federation.net.Message;
import java.util.List;

/** The messages between {@link Can} nodes. */
public final class CanMessages {
    private CanMessages() {}

    /** Carries a payload from neighbour to neighbour until it reaches the key's owner. */
    public record Routed(long key, int hops, Contact origin, Message payload) implements Message {
        public Routed {
            // No peer owns a key outside the key space, so only the hop limit would stop the message, and a negative
            // count would put that off.
            if (key < 0 || key >= KeyRange.KEYS || hops < 0) {
                throw new IllegalArgumentException("not a route");
            }
        }
    }

    /** A routed payload that asks the key's owner to give the sender part of its zone. */
    public record Join() implements Message {}

    /** A routed payload that asks the key's owner to identify itself with {@link Found}. */
    public record Find(long request) implements Message {}

    /** A routed payload that shows the sender's zones to the key's owner, whose zones may touch or overlap them. */
    public record Introduce(Claim claim) implements Message {}

    public record Found(long request, Zone zone, int hops) implements Message {}

    /**
     * Transfers zones to the receiver: because it has joined if {@code isWelcome}, and otherwise because their owner is
     * leaving.
     */
    public record Grant(List<Zone> zones, List<Claim> neighbours, boolean isWelcome) implements Message {}

    public record Heartbeat(Claim claim, List<Claim> neighbours, boolean isReply) implements Message {}

    public record Flood(long id, Contact origin, Message content) implements Message {}
}
