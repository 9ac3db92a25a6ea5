package dev.tracevault.query.internal.duckdb;

import org.duckdb.DuckDBDataChunkWriter;
import org.jspecify.annotations.Nullable;

/** One thread's place in a {@link TableScan}. */
final class ScanCursor {
    private @Nullable StripeFeed stripe;

    /** Writes the next rows into the chunk and returns how many; 0 only at the end of the scan. */
    int fill(TableScan scan, DuckDBDataChunkWriter chunk) {
        int rows = stripe == null ? 0 : stripe.fill(chunk);
        while (rows == 0) {
            stripe = scan.nextStripe();
            if (stripe == null) {
                return 0;
            }
            rows = stripe.fill(chunk);
        }
        return rows;
    }
}
