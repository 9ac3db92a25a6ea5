package dev.tracevault.vault;

import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.write.TaskWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Writes files again as a new file would be written: under the current policy, and with an index and summaries. Each
 * stripe becomes a file. The old files are deleted at once, and a query that is already running reads the {@linkplain
 * DataFile#copyOf copies} of their stripes instead.
 */
final class StripeCopies {
    /** Each commit is bounded, so that an interruption loses little work and the disk never holds the vault twice. */
    private static final long BYTES_PER_COMMIT = 256 << 20;

    private static final int FILES_PER_COMMIT = 500;

    private StripeCopies() {}

    /**
     * Replaces files, in as many commits as it takes, until {@code remaining} gives no more.
     *
     * @param progress receives the total bytes of the old files that are done
     */
    static RewriteSummary replaceAll(
            Vault vault, Function<Transaction, List<DataFile>> remaining, LongConsumer progress) {
        RewriteSummary total = RewriteSummary.NOTHING;
        RewriteSummary step;
        do {
            long doneBytes = total.removedBytes();
            step = replaceSome(vault, remaining, BYTES_PER_COMMIT, bytes -> progress.accept(doneBytes + bytes));
            total = total.plus(step);
        } while (step.removedFiles() > 0);
        return total;
    }

    /** Replaces the first of the remaining files, until they add up to {@code enoughBytes}, in one commit. */
    static RewriteSummary replaceSome(
            Vault vault, Function<Transaction, List<DataFile>> remaining, long enoughBytes, LongConsumer progress) {
        return Transaction.untilCommitted(() -> vault.newTransaction(null), transaction -> {
            List<DataFile> chosen = new ArrayList<>();
            long bytes = 0;
            for (DataFile file : remaining.apply(transaction)) {
                if (bytes < enoughBytes && chosen.size() < FILES_PER_COMMIT) {
                    chosen.add(file);
                    bytes += file.bytes();
                }
            }
            AtomicLong doneBytes = new AtomicLong();
            List<DataFile> added = Rewrite.inParallel(chosen, file -> {
                List<DataFile> copies = stage(
                        vault, transaction, transaction.base().tableOf(file).orElseThrow(), file);
                transaction.replace(List.of(file), copies);
                progress.accept(doneBytes.addAndGet(file.bytes()));
                return copies;
            });
            return RewriteSummary.of(chosen, added, RewriteSummary.rowsOf(added));
        });
    }

    /** Stages a copy of each of the file's stripes. */
    static List<DataFile> stage(Vault vault, Transaction transaction, Table table, DataFile file) {
        String sensor = Rewrite.sensorOf(vault, table, file);
        List<DataFile> copies = Rewrite.inParallel(Stripe.allOf(List.of(file)), stripe -> {
            try (TaskWriter writer = transaction.sinks().newStripeWriter(sensor)) {
                return List.of(Rewrite.copyRows(vault, table, List.of(stripe), row -> true, writer)
                        .get(0)
                        .asCopyOf(stripe.id()));
            }
        });
        if (RewriteSummary.rowsOf(copies) != file.rows() || copies.stream().anyMatch(copy -> copy.stripes() != 1)) {
            throw new IllegalStateException("the copies of " + file.path() + " do not match its stripes");
        }
        return copies;
    }
}
