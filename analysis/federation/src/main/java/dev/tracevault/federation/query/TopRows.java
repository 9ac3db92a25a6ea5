package dev.tracevault.federation.query;

import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.store.Tuples;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps only the rows that can still be within a sorted plan's offset and limit. */
final class TopRows {
    private static final int MIN_SLACK = 1024;

    private final Plan plan;
    private final List<List<@Nullable Object>> rows = new ArrayList<>();
    private long bytes;

    TopRows(Plan plan) {
        this.plan = plan;
    }

    /** Returns the change in memory use, in bytes, which may be negative. */
    long add(List<@Nullable Object> row) {
        long before = bytes;
        rows.add(row);
        bytes += Tuples.bytes(row);
        if (rows.size() / 2 - MIN_SLACK > plan.rowsNeeded()) {
            bytes = Tuples.bytes(sorted());
        }
        return bytes - before;
    }

    List<List<@Nullable Object>> sorted() {
        rows.sort(plan.comparator());
        rows.subList((int) Math.min(rows.size(), plan.rowsNeeded()), rows.size())
                .clear();
        return rows;
    }
}
