package dev.tracevault.federation.store;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps items in memory, up to a limit, so that other sites' data never reaches the disk. */
public final class MemoryStorage implements Storage {
    private static final class Space {
        final Map<List<@Nullable Object>, Map<Long, StoredItem>> byResource = new HashMap<>();
        long bytes;
    }

    private final Map<String, Space> spaces = new HashMap<>();
    private long freeBytes;

    public MemoryStorage(long maxBytes) {
        this.freeBytes = maxBytes;
    }

    @Override
    public boolean store(StoredItem kept) {
        Item item = kept.item();
        long bytes = item.bytes();
        if (bytes > freeBytes) {
            return false;
        }
        Space space = spaces.computeIfAbsent(item.namespace(), unused -> new Space());
        StoredItem old = space.byResource
                .computeIfAbsent(item.resource(), unused -> new HashMap<>(2))
                .put(item.instance(), kept);
        count(space, bytes - (old == null ? 0 : old.item().bytes()));
        return true;
    }

    @Override
    public Collection<StoredItem> retrieve(String namespace, List<@Nullable Object> resource) {
        Space space = spaces.get(namespace);
        return space == null
                ? List.of()
                : space.byResource.getOrDefault(resource, Map.of()).values();
    }

    @Override
    public @Nullable StoredItem remove(Item item) {
        Space space = spaces.get(item.namespace());
        Map<Long, StoredItem> instances = space == null ? null : space.byResource.get(item.resource());
        StoredItem old = instances == null ? null : instances.remove(item.instance());
        if (space != null && instances != null && old != null) {
            count(space, -old.item().bytes());
            space.byResource.remove(item.resource(), Map.of());
            if (space.byResource.isEmpty()) {
                spaces.remove(item.namespace());
            }
        }
        return old;
    }

    @Override
    public Stream<StoredItem> scan(String namespace) {
        return Stream.ofNullable(spaces.get(namespace))
                .flatMap(space -> space.byResource.values().stream())
                .flatMap(instances -> instances.values().stream());
    }

    @Override
    public Set<String> namespaces() {
        return new TreeSet<>(spaces.keySet());
    }

    @Override
    public void removeAll(String namespace) {
        Space space = spaces.remove(namespace);
        freeBytes += space == null ? 0 : space.bytes;
    }

    private void count(Space space, long bytes) {
        space.bytes += bytes;
        freeBytes -= bytes;
    }
}
