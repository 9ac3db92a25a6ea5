package dev.tracevault.federation.query;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.store.Tuples;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of the aggregates of each group. Finding a row's group is most of a query's work, so a key of one column
 * is stored as the value itself and not as a list.
 */
final class GroupTable {
    private static final int GROUP_BYTES = 200;
    private static final int BATCH_ROWS = 256;

    private final Relation.Group group;
    private final LongConsumer growth;
    private final boolean hasSingleColumnKey;
    private final Map<@Nullable Object, Totals> byKey = new HashMap<>();
    private final List<List<@Nullable Object>> waiting = new ArrayList<>();

    /** {@code growth} is told of each increase in the table's memory, in bytes. */
    GroupTable(Relation.Group group, LongConsumer growth) {
        this.group = group;
        this.growth = growth;
        this.hasSingleColumnKey = group.key().size() == 1;
    }

    /** A query without GROUP BY returns one row, even if it has no input rows. */
    void beginWithOneIfUngrouped() {
        if (group.key().isEmpty()) {
            totalsOf(List.of());
        }
    }

    void add(List<@Nullable Object> row) {
        waiting.add(row);
        if (waiting.size() == BATCH_ROWS) {
            addWaiting();
        }
    }

    void merge(List<@Nullable Object> key, List<@Nullable Object> part) {
        growth.accept(totalsOf(hasSingleColumnKey ? key.get(0) : key).merge(part));
    }

    /** Returns all groups, and leaves the table empty. */
    Iterator<Map.Entry<List<@Nullable Object>, Totals>> drain() {
        addWaiting();
        List<Map.Entry<List<@Nullable Object>, Totals>> groups = new ArrayList<>(byKey.size());
        byKey.forEach((key, totals) -> groups.add(Map.entry(
                key instanceof List<?> values ? new ArrayList<>(values) : Collections.singletonList(key), totals)));
        byKey.clear();
        return groups.iterator();
    }

    /** Each hash lookup has several cache misses. The CPU can overlap them in a loop that does nothing but look up. */
    private void addWaiting() {
        @Nullable Object[] keys = new Object[waiting.size()];
        for (int index = 0; index < keys.length; index++) {
            List<@Nullable Object> row = waiting.get(index);
            keys[index] = hasSingleColumnKey ? row.get(group.key().get(0)) : Tuples.pick(row, group.key());
            if (keys[index] instanceof String text) {
                // A string caches its hash code, so computing it here keeps the lookup loop short.
                int unused = text.hashCode();
            }
        }
        Totals[] found = new Totals[keys.length];
        for (int index = 0; index < keys.length; index++) {
            found[index] = totalsOf(keys[index]);
        }
        long grown = 0;
        for (int index = 0; index < keys.length; index++) {
            grown += found[index].add(waiting.get(index));
        }
        waiting.clear();
        growth.accept(grown);
    }

    private Totals totalsOf(@Nullable Object key) {
        Totals totals = byKey.get(key);
        if (totals == null) {
            growth.accept(GROUP_BYTES + Tuples.bytes(key));
            totals = new Totals(group.totals());
            byKey.put(key, totals);
        }
        return totals;
    }
}
