package dev.tracevault.federation.internal.site;

import dev.tracevault.federation.internal.query.SiteData;
import dev.tracevault.model.internal.Column;
import dev.tracevault.model.internal.Table;
import dev.tracevault.query.internal.MicrosRange;
import dev.tracevault.query.internal.RowsInRange;
import dev.tracevault.query.internal.TimeRange;
import dev.tracevault.vault.internal.DataFile;
import dev.tracevault.vault.internal.FileReader;
import dev.tracevault.vault.internal.Row;
import dev.tracevault.vault.internal.Snapshot;
import dev.tracevault.vault.internal.Vault;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a table's rows in a time range, a stripe at a time. */
final class TableCursor implements SiteData.Cursor {
    private static final int BATCH_ROWS = 4096;

    private record Stripe(DataFile file, int number) {}

    private final Vault vault;
    private final List<Column> wanted;
    private final MicrosRange range;
    private final Iterator<Stripe> stripes;
    private @Nullable Reading reading;

    private record Reading(FileReader reader, VectorizedRowBatch batch, RowsInRange inRange) {}

    TableCursor(Vault vault, Snapshot snapshot, Table table, List<String> names, TimeRange times) {
        this.vault = vault;
        this.wanted =
                names.stream().map(name -> table.column(name).orElseThrow()).toList();
        this.range = MicrosRange.of(table, times);
        this.stripes = range.select(snapshot.files(table)).stream()
                .flatMap(file -> IntStream.range(0, file.stripes()).mapToObj(number -> new Stripe(file, number)))
                .iterator();
    }

    @Override
    public List<List<@Nullable Object>> next() {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        while (rows.isEmpty() && (reading != null || stripes.hasNext())) {
            Reading open = reading == null ? open(stripes.next()) : reading;
            reading = open;
            if (!open.reader().next(open.batch())) {
                close();
                continue;
            }
            for (int index = 0, count = open.inRange().select(open.batch()); index < count; index++) {
                rows.add(new Row(wanted, open.batch(), open.inRange().selected()[index]).values());
            }
        }
        return rows;
    }

    @Override
    public void close() {
        Optional.ofNullable(reading).ifPresent(open -> open.reader().close());
        reading = null;
    }

    private Reading open(Stripe stripe) {
        RowsInRange inRange =
                new RowsInRange(stripe.file(), range, wanted.isEmpty() ? List.of(Table.TS) : wanted, BATCH_ROWS);
        FileReader reader = vault.read(stripe.file(), inRange.columnsToRead(), stripe.number());
        return new Reading(reader, reader.newBatch(BATCH_ROWS), inRange);
    }
}
