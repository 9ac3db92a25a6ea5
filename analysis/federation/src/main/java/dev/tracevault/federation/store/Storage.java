package dev.tracevault.federation.store;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The items that one peer stores, each with an expiry time. */
public interface Storage {
    record StoredItem(Item item, long expiresMicros) {}

    /** Replaces the item of the same name. Returns false if there is no room. */
    boolean store(StoredItem kept);

    Collection<StoredItem> retrieve(String namespace, List<@Nullable Object> resource);

    /** Removes the item with the same namespace, resource and instance, whatever its value. */
    @Nullable
    StoredItem remove(Item item);

    Stream<StoredItem> scan(String namespace);

    Set<String> namespaces();

    void removeAll(String namespace);
}
