package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.Table;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One pass over a table. Its threads take stripes from it until none is left. */
final class TableScan {
    private final QueryScans query;
    private final List<Optional<Column>> outputs;
    private final List<Column> storedOutputs;
    private final Queue<QueryScans.Stripe> stripes;

    /** An empty output stands for {@code day}, which files do not store. */
    TableScan(QueryScans query, Table table, List<Optional<Column>> outputs) {
        this.query = query;
        this.outputs = outputs;
        this.storedOutputs = outputs.stream().flatMap(Optional::stream).toList();
        this.stripes = new ConcurrentLinkedQueue<>(query.begin(table, storedOutputs));
    }

    int stripeCount() {
        return stripes.size();
    }

    /** Opens a stripe that no other thread has taken, or returns null if there is none. */
    @Nullable
    StripeFeed nextStripe() {
        QueryScans.Stripe stripe = stripes.poll();
        return stripe == null ? null : new StripeFeed(query, stripe, outputs, storedOutputs);
    }
}
