package dev.tracevault.query.internal.duckdb;

import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.view.View;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One pass over a table. Its threads take stripes from it until none is left. */
record TableScan(QueryScans query, View view, Scan scan, Queue<Stripe> stripes) {
    TableScan(QueryScans query, View view, Scan scan, List<Stripe> stripes) {
        this(query, view, scan, new ConcurrentLinkedQueue<>(stripes));
    }

    /** Opens a stripe that no other thread has taken, or returns null if there is none. */
    @Nullable
    Batches nextStripe() {
        Stripe stripe = stripes.poll();
        return stripe == null ? null : query.open(scan, stripe);
    }
}
