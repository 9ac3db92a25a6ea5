package dev.tracevault.federation.internal.query;

import dev.tracevault.federation.internal.plan.Relation;
import dev.tracevault.federation.internal.store.Tuples;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Totals by key. Looking a row's group up is most of a query's work, so a key of one column is kept bare. */
final class Groups {
    private static final int GROUP_BYTES = 200;

    private final Relation.Group group;
    private final LongConsumer growth;
    private final boolean isBare;
    private final Map<@Nullable Object, Totals> byKey = new HashMap<>();

    /** {@code growth} hears of the bytes that it takes. */
    Groups(Relation.Group group, LongConsumer growth) {
        this.group = group;
        this.growth = growth;
        this.isBare = group.key().size() == 1;
    }

    /** Without GROUP BY there is one row, even of no rows. */
    void beginWithOneIfUngrouped() {
        if (group.key().isEmpty()) {
            totalsOf(List.of());
        }
    }

    void add(List<@Nullable Object> row) {
        growth.accept(totalsOf(isBare ? row.get(group.key().get(0)) : Tuples.pick(row, group.key()))
                .add(row));
    }

    void merge(List<@Nullable Object> key, List<@Nullable Object> part) {
        growth.accept(totalsOf(isBare ? key.get(0) : key).merge(part));
    }

    /** Empties it. */
    Iterator<Map.Entry<List<@Nullable Object>, Totals>> drain() {
        List<Map.Entry<List<@Nullable Object>, Totals>> groups = new ArrayList<>(byKey.size());
        byKey.forEach((key, totals) -> groups.add(Map.entry(
                key instanceof List<?> values ? new ArrayList<>(values) : Collections.singletonList(key), totals)));
        byKey.clear();
        return groups.iterator();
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
