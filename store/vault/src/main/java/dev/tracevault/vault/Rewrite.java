package dev.tracevault.vault;

import dev.tracevault.model.Column;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Batches;
import dev.tracevault.vault.scan.Row;
import dev.tracevault.vault.scan.Scan;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.write.TaskWriter;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Copies the rows of some files of one table, day and sensor into a new one. */
record Rewrite(Table table, @Nullable String sensor, List<DataFile> files) {
    /** The heap to allow for each file that is being written, with its index and summaries. */
    private static final long WRITER_BYTES = 200 << 20;

    private static final ForkJoinPool WRITERS = new ForkJoinPool((int) Math.max(
            1,
            Math.min(
                    Runtime.getRuntime().availableProcessors(),
                    Runtime.getRuntime().maxMemory() / WRITER_BYTES)));

    /** Writes files for each item, on as many cores as the heap allows. Calls may be nested. */
    static <T> List<DataFile> inParallel(List<T> items, Function<T, List<DataFile>> write) {
        // A parallel stream stays in the pool that starts it.
        return WRITERS.submit(() -> items.parallelStream()
                        .flatMap(item -> write.apply(item).stream())
                        .toList())
                .join();
    }

    /** The sensor that all of a file's rows share, or null if they have none. */
    static @Nullable String sensorOf(Vault vault, Table table, DataFile file) {
        List<Column> columns = List.of(table.columns().get(Table.SENSOR.index()));
        try (Batches rows =
                Scan.of(columns).open(vault, Stripe.allOf(List.of(file)).get(0))) {
            return rows.next() ? rows.row(0).getText(columns.get(0)) : null;
        }
    }

    /** Writes the rows of these stripes that pass {@code kept}, and returns the finished files. */
    static List<DataFile> copyRows(
            Vault vault, Table table, List<Stripe> stripes, Predicate<Row> kept, TaskWriter writer) {
        RowWriter rows = writer.newSink().writer(table);
        Scan.of(table.columns()).forEachRow(vault, stripes, row -> {
            if (kept.test(row)) {
                row.copyTo(rows);
            }
        });
        return writer.finish();
    }

    /** Replaces a file in the transaction with a copy that lacks the chosen rows. Returns the new files. */
    static List<DataFile> without(Vault vault, Transaction transaction, Table table, Deletion.InFile chosen) {
        List<DataFile> old = List.of(chosen.file());
        if (chosen.isWhole()) {
            transaction.remove(old);
            return List.of();
        }
        int[] position = {0};
        return new Rewrite(table, sensorOf(vault, table, chosen.file()), old)
                .run(vault, transaction, row -> !chosen.positions().get(position[0]++));
    }

    /** Replaces the files in the transaction with a copy of the rows that pass {@code kept}. Returns the new files. */
    List<DataFile> run(Vault vault, Transaction transaction, Predicate<Row> kept) {
        try (TaskWriter writer = transaction.sinks().newWriter(sensor)) {
            List<DataFile> written = copyRows(vault, table, Stripe.allOf(files), kept, writer);
            transaction.replace(files, written);
            return written;
        }
    }
}
