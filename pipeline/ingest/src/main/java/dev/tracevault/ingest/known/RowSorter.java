package dev.tracevault.ingest.known;

import dev.tracevault.model.Column;
import dev.tracevault.model.ForwardingWriter;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.KnownRows;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Row;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Rewrites files so that each row is in the table of events or among its {@link KnownRows}, as the verdicts say. */
final class RowSorter {
    private final Vault vault;
    private final Transaction transaction;
    private final EventKey key;
    private final Table known;
    private final Map<Optional<String>, RowSink> sinksBySensor = new HashMap<>();

    RowSorter(Vault vault, Transaction transaction, EventKey key) {
        this.vault = vault;
        this.transaction = transaction;
        this.key = key;
        this.known = KnownRows.of(key.table());
    }

    /** A row without a verdict stays in its table. The rows of {@code removedSourceIds} are dropped. */
    void rewrite(List<DataFile> files, Verdicts verdicts, Set<Long> removedSourceIds) {
        for (Stripe stripe : Stripe.allOf(files)) {
            Verdicts.OfStripe ofStripe = verdicts.of(stripe);
            boolean wasKnown = stripe.file().table().equals(known.name());
            int[] next = {0};
            Scan.of(key.table().columns()).forEachRow(vault, List.of(stripe), row -> {
                long count = key.countOf(row);
                long knownCount = ofStripe.knownCount(next[0]++, count, wasKnown ? count : 0);
                if (!removedSourceIds.contains(row.getLong(Table.SOURCE_ID))) {
                    write(row, known, knownCount);
                    write(row, key.table(), count - knownCount);
                }
            });
        }
        transaction.remove(files);
    }

    private void write(Row row, Table table, long count) {
        if (count == 0) {
            return;
        }
        RowWriter out = sinksBySensor
                .computeIfAbsent(
                        Optional.ofNullable(row.getText(Table.SENSOR)),
                        sensor -> transaction.newSink(sensor.orElse(null)))
                .writer(table);
        row.copyTo(
                count == key.countOf(row) ? out : new Recounted(out, key.count().orElseThrow(), count));
    }

    /** Writes a row with another count. */
    private static final class Recounted extends ForwardingWriter {
        private final Column countColumn;
        private final long count;

        Recounted(RowWriter out, Column countColumn, long count) {
            super(out);
            this.countColumn = countColumn;
            this.count = count;
        }

        @Override
        public void setLong(Column column, long value) {
            super.setLong(column, column.equals(countColumn) ? count : value);
        }
    }
}
