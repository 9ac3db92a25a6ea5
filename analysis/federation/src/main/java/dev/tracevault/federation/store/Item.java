package dev.tracevault.federation.store;

import dev.tracevault.federation.routing.KeyRange;
import dev.tracevault.model.Hashes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row in the DHT. The namespace and the resource decide which peer stores it. The instance distinguishes items that
 * share those two, and the three together are the item's name.
 */
public record Item(String namespace, List<@Nullable Object> resource, long instance, List<@Nullable Object> value) {
    private static final int OVERHEAD_BYTES = 200;

    long key() {
        return Hashes.mix(namespace.hashCode() + Tuples.hash(resource)) >>> (Long.SIZE - KeyRange.KEY_BITS);
    }

    long bytes() {
        return OVERHEAD_BYTES + Tuples.bytes(resource) + Tuples.bytes(value);
    }

    Item withoutValue() {
        return new Item(namespace, resource, instance, List.of());
    }
}
