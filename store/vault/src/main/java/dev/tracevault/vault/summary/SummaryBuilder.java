package dev.tracevault.vault.summary;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.model.tables.Traffic;
import dev.tracevault.vault.file.AppendixWriter;
import dev.tracevault.vault.index.IndexBuilder;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Shape;
import dev.tracevault.vault.scan.UnwrittenRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;

/** Computes the summaries of a file of flows as its rows are written. Not thread-safe. */
public final class SummaryBuilder {
    /** A summary with more entries than this saves too little over the rows, and is left out. */
    private static final int MAX_ENTRIES = 380_000;

    /** Flows that last longer than this on average, as a wrong clock can make them, take too long to sum by minute. */
    private static final int MAX_MINUTES_PER_ROW = 32;

    private static final int FREE_MINUTES = 10_000;

    /** Sums by minute that are half as many as the rows save little, and are stored only up to this many. */
    private static final int FEW_ENTRIES = 2000;

    private final List<Running> running = new ArrayList<>();
    private final IndexBuilder index;
    private final boolean feedsIndex;
    private long rowsWritten;

    private static final class Running {
        final SummaryKind summary;
        final UnwrittenRows rows;
        final RowAdder adder;
        final Sums sums;
        long parts;

        Running(SummaryKind summary) {
            Scan scan = summary.scan();
            boolean cuts = summary.shape == Shape.TRAFFIC && summary.resolutionMicros > 0;
            List<Column> columns = Stream.concat(
                            scan.columns().stream(), cuts ? Stream.of(Traffic.WHOLE_TS) : Stream.empty())
                    .toList();
            this.summary = summary;
            this.rows = new UnwrittenRows(Flows.TABLE, scan.withColumns(columns));
            this.adder = new RowAdder(columns, summary.dimensions, summary.resolutionMicros);
            this.sums = new Sums(summary.dimensions.size());
        }
    }

    /** The sums by address hold each address once, so {@code index} gets the two ends from them and not from each row. */
    public SummaryBuilder(Table table, IndexBuilder index) {
        this.index = index;
        this.feedsIndex = index.sharesSection(List.of(Flows.SRC_IP, Flows.DST_IP));
        if (table.equals(Flows.TABLE)) {
            // Hours are added up from minutes at the end.
            EnumSet.complementOf(EnumSet.of(SummaryKind.HOURS)).forEach(summary -> running.add(new Running(summary)));
        }
    }

    /** Takes rows whose vectors are in the order of the table's columns. */
    public void add(ColumnVector[] vectors, int rows, int slices) {
        rowsWritten += rows;
        for (Running one : List.copyOf(running)) {
            one.sums.markWith(slices);
            if (!tryAdd(one, vectors, rows)) {
                running.remove(one);
                feedIndex(one);
            }
        }
    }

    /** Whether the index will get this column's values, up to the latest rows, from a summary. */
    public boolean indexes(Column column) {
        return feedsIndex
                && running.stream().anyMatch(one -> one.summary.isByAddress() && one.summary.placeOf(column) == 0);
    }

    public long memoryBytes() {
        return running.stream().mapToLong(one -> one.sums.memoryBytes()).sum();
    }

    /** Call it before the index is written. */
    public void writeTo(AppendixWriter appendix) throws IOException {
        for (Running one : running) {
            feedIndex(one);
            List<AppendixWriter.Content> pages = SummaryPages.write(one.summary, one.sums);
            List<Column> inputs = one.summary.scan().storedColumns();
            if (one.summary != SummaryKind.MINUTES || one.sums.size() <= Math.max(FEW_ENTRIES, rowsWritten / 2)) {
                appendix.add(one.summary.section(), inputs, pages);
            }
            if (one.summary == SummaryKind.MINUTES) {
                appendix.add(
                        SummaryKind.HOURS.section(), inputs, SummaryPages.write(SummaryKind.HOURS, hoursOf(pages)));
            }
        }
    }

    private void feedIndex(Running one) {
        if (feedsIndex && one.summary.isByAddress()) {
            for (int entry = one.sums.nextEntry(0); entry >= 0; entry = one.sums.nextEntry(entry + 1)) {
                if ((one.sums.flags(entry) & Sums.nullFlag(0)) == 0) {
                    byte[] text = one.sums.texts.bytesOf(one.sums.dimension(entry, 0));
                    index.addAddress(Flows.SRC_IP, text, one.sums.marks(entry));
                }
            }
        }
    }

    private boolean tryAdd(Running one, ColumnVector[] vectors, int rows) {
        Batches batches = one.rows.read(vectors, rows);
        while (batches.next()) {
            one.adder.add(batches, one.sums);
            one.parts += batches.size();
            if (one.sums.size() > MAX_ENTRIES || one.parts > MAX_MINUTES_PER_ROW * rowsWritten + FREE_MINUTES) {
                return false;
            }
        }
        return batches.estimates().isEmpty();
    }

    private static Sums hoursOf(List<AppendixWriter.Content> minutes) {
        Sums hours = new Sums(SummaryKind.HOURS.dimensions.size());
        for (AppendixWriter.Content page : minutes) {
            SummaryPages.read(
                    SummaryKind.MINUTES, ByteBuffer.wrap(page.bytes()), hours.texts, (key, bytes, packets, flows) -> {
                        long pastTheHour = key[1] % SummaryKind.HOURS.resolutionMicros;
                        boolean isCounted = pastTheHour > 0 && (key[0] & Sums.CONTINUED) != 0;
                        key[0] &= isCounted ? ~Sums.CONTINUED : -1;
                        key[1] -= pastTheHour;
                        hours.add(key, 0, bytes, packets, isCounted ? 0 : flows);
                    });
        }
        return hours;
    }
}
