package dev.tracevault.federation.query;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.store.Item;
import dev.tracevault.federation.store.Tuples;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Packs a site's partial groups into DHT items by the hash of their keys. Sending one item for each group would cost
 * more than computing the groups.
 */
final class PartialGroupPacker {
    private static final int BUCKETS = 256;
    private static final int BATCH_BYTES = 64 << 10;

    private static final class Batch {
        final List<@Nullable Object> keysAndParts = new ArrayList<>();
        long bytes;
    }

    private final BiConsumer<List<@Nullable Object>, List<@Nullable Object>> put;
    private final Map<Long, Batch> open = new TreeMap<>();

    /** {@code put} takes an item's resource and its value. */
    PartialGroupPacker(BiConsumer<List<@Nullable Object>, List<@Nullable Object>> put) {
        this.put = put;
    }

    static void unpack(Item item, GroupTable into) {
        for (int next = 0; next < item.value().size(); next += 2) {
            into.merge(listAt(item, next), listAt(item, next + 1));
        }
    }

    void add(List<@Nullable Object> key, Totals totals) {
        long bucket = Math.floorMod(Tuples.hash(key), BUCKETS);
        for (List<@Nullable Object> part : totals.parts()) {
            Batch batch = open.computeIfAbsent(bucket, unused -> new Batch());
            batch.keysAndParts.add(key);
            batch.keysAndParts.add(part);
            batch.bytes += Tuples.bytes(key) + Tuples.bytes(part);
            if (batch.bytes > BATCH_BYTES) {
                put.accept(List.of(bucket), batch.keysAndParts);
                open.remove(bucket);
            }
        }
    }

    void flush() {
        open.forEach((bucket, batch) -> put.accept(List.of(bucket), batch.keysAndParts));
        open.clear();
    }

    private static List<@Nullable Object> listAt(Item item, int position) {
        return new ArrayList<>((List<?>) requireNonNull(item.value().get(position)));
    }
}
