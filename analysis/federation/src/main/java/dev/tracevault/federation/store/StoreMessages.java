package dev.tracevault.federation.store;

import dev.tracevault.federation.net.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages between {@link Provider}s. */
public final class StoreMessages {
    private StoreMessages() {}

    public enum Verb {
        PUT,
        RENEW,
        GET
    }

    /** The item has a value only in a put. A put with a lifetime of zero removes the item. */
    public record Request(Verb verb, Item item, int lifetimeSeconds) {}

    public record Batch(long id, List<Request> requests) implements Message {}

    /** A value found by the get at this position in the batch. */
    public record Hit(int position, List<@Nullable Object> value) {}

    /**
     * The reply to a batch, or one part of a large reply. {@code declined} has the positions of puts that found no
     * room, and of renewals of unknown items.
     */
    public record Reply(long id, List<Hit> hits, List<Integer> declined, boolean isLast) implements Message {}
}
