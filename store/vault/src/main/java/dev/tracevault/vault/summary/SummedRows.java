package dev.tracevault.vault.summary;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.scan.BatchReader;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.ScanPart;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.scan.Stripes;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stripes whose rows are added up as they are read, which is much quicker than handing each one to an engine. */
record SummedRows(List<Stripe> stripes) implements ScanPart {
    private static final Set<String> COUNTERS =
            Set.of(Traffic.BYTES.name(), Traffic.PACKETS.name(), Traffic.FLOWS.name());

    /** The columns by which a summed scan keeps rows apart. */
    static List<Column> dimensionsOf(Scan scan) {
        Stream<Column> columns = scan.columns().stream();
        if (scan.shape() == Shape.STORED) {
            // The view totals has the same rows whichever columns are read, and its day follows from its ts.
            columns = Stream.concat(
                    columns.filter(column -> !column.equals(Scan.DAY)), Stream.of(Table.TS, Table.SOURCE_ID));
        }
        return columns.filter(column -> !COUNTERS.contains(column.name()))
                .distinct()
                .toList();
    }

    /** The scan with both counters. */
    static Scan scanOfRows(Scan scan) {
        List<Column> counters =
                scan.shape() == Shape.TRAFFIC ? List.of(Traffic.BYTES, Traffic.PACKETS) : Flows.COUNTERS;
        return scan.withColumns(
                Stream.concat(dimensionsOf(scan).stream(), counters.stream()).toList());
    }

    @Override
    public long rows() {
        return stripes.stream().mapToLong(Stripe::rows).sum();
    }

    @Override
    public BatchReader open(Scan summed, Stripes source, Runnable checkCancelled) {
        Scan scan = summed.withColumns(Stream.concat(summed.columns().stream(), dimensionsOf(summed).stream())
                .distinct()
                .filter(column -> !column.equals(Traffic.FLOWS))
                .toList());
        RowAdder adder = new RowAdder(scan.columns(), dimensionsOf(scan), scan.windowMicros());
        Iterator<Stripe> unread = stripes.iterator();
        return new SummedBatches(summed, checkCancelled) {
            private @Nullable Batches current;

            @Override
            boolean addSome(Sums to) {
                if (current == null && !unread.hasNext()) {
                    return false;
                }
                Batches batches = current == null ? scan.open(source, unread.next()) : current;
                current = batches;
                if (batches.next()) {
                    adder.add(batches, to);
                } else {
                    close();
                }
                return true;
            }

            @Override
            public void close() {
                Batches closing = current;
                current = null;
                if (closing != null) {
                    rowsRead += closing.takeRowsRead();
                    estimates.addAll(closing.estimates());
                    closing.close();
                }
            }
        };
    }
}
