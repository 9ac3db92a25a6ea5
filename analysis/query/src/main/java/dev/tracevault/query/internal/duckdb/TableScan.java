package dev.tracevault.query.internal.duckdb;

import dev.tracevault.vault.scan.BatchReader;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.ScanPart;
import dev.tracevault.vault.view.View;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One pass over a table. Its threads take parts from it until none is left. */
record TableScan(QueryScans query, View view, Scan scan, Queue<ScanPart> parts) {
    TableScan(QueryScans query, View view, Scan scan, List<ScanPart> parts) {
        this(query, view, scan, new ConcurrentLinkedQueue<>(parts));
    }

    /** Opens a part that no other thread has taken, or returns null if there is none. */
    @Nullable
    BatchReader nextPart() {
        ScanPart part = parts.poll();
        return part == null ? null : query.open(scan, part);
    }
}
