package dev.tracevault.federation.store;

import dev.tracevault.federation.net.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@link Provider}s say to one another. */
public final class StoreMessages {
    private StoreMessages() {}

    public enum Verb {
        PUT,
        RENEW,
        GET
    }

    /** Only a put's item has a value. A put with no lifetime removes. */
    public record Request(Verb verb, Item item, int lifetimeSeconds) {}

    public record Batch(long id, List<Request> requests) implements Message {}

    /** Something that the get at this place in the batch found. */
    public record Hit(int position, List<@Nullable Object> value) {}

    /** A large one comes in parts. {@code declined} are the places of puts that found no room, and of renewals of unknown items. */
    public record Reply(long id, List<Hit> hits, List<Integer> declined, boolean isLast) implements Message {}
}
