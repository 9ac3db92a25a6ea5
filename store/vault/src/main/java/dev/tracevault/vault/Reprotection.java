package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.scan.Stripe;
import dev.tracevault.vault.write.TaskWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Rewrites the files that do not follow the column policy. The old files are deleted at once, because they expose
 * values that should now be protected. A query that is already running reads the {@linkplain DataFile#copyOf copies} of
 * their stripes instead.
 */
public final class Reprotection {
    /** Each commit is bounded, so that an interruption loses little work and the disk never holds the vault twice. */
    private static final long BYTES_PER_COMMIT = 256 << 20;

    private static final int FILES_PER_COMMIT = 500;

    private Reprotection() {}

    /** Rewrites every outdated file. {@code progress} receives the total bytes of the old files that are done. */
    public static RewriteSummary run(Vault vault, LongConsumer progress) {

        RewriteSummary total = RewriteSummary.NOTHING;
        RewriteSummary step;
        do {
            step = Transaction.untilCommitted(
                    () -> vault.newTransaction(null), transaction -> rewriteSome(vault, transaction));
            total = total.plus(step);
            progress.accept(total.removedBytes());
        } while (step.removedFiles() > 0);
        if (total.removedFiles() > 0) {
            Compaction.updateDerivedData(vault, false);
        }
        return total;
    }

    private static RewriteSummary rewriteSome(Vault vault, Transaction transaction) {
        // Retired files may be outdated too. Nothing records which of them are, so delete them all.
        transaction.deleteRetiredFiles(Long.MAX_VALUE);
        // What is left of a damaged file cannot be rewritten. It stays set aside, and a backup can still restore it.
        transaction.base().setAside().stream()
                .filter(file -> transaction
                        .base()
                        .tableOf(file)
                        .filter(table -> !vault.policies()
                                .outdatedColumns(table, file.policy())
                                .isEmpty())
                        .isPresent())
                .map(new Layout(vault.folder())::setAside)
                .forEach(DurableFiles::delete);
        List<DataFile> chosen = new ArrayList<>();
        long bytes = 0;
        for (DataFile file :
                OutdatedFiles.in(transaction.base(), vault.policies()).files()) {
            if (bytes < BYTES_PER_COMMIT && chosen.size() < FILES_PER_COMMIT) {
                chosen.add(file);
                bytes += file.bytes();
            }
        }
        List<DataFile> added = chosen.parallelStream()
                .flatMap(file -> {
                    List<DataFile> copies = copy(
                            vault, transaction, transaction.base().tableOf(file).orElseThrow(), file);
                    transaction.replace(List.of(file), copies);
                    return copies.stream();
                })
                .toList();
        return RewriteSummary.of(chosen, added, RewriteSummary.rowsOf(added));
    }

    /** Stages a copy of each of the file's stripes, under the current policy. */
    static List<DataFile> copy(Vault vault, Transaction transaction, Table table, DataFile file) {
        String sensor = Rewrite.sensorOf(vault, table, file);
        List<DataFile> copies = Stripe.allOf(List.of(file)).parallelStream()
                .map(stripe -> {
                    try (TaskWriter writer = transaction.newStripeWriter(sensor)) {
                        return Rewrite.copyRows(vault, table, List.of(stripe), row -> true, writer)
                                .get(0)
                                .asCopyOf(stripe.id());
                    }
                })
                .toList();
        if (RewriteSummary.rowsOf(copies) != file.rows() || copies.stream().anyMatch(copy -> copy.stripes() != 1)) {
            throw new IllegalStateException("the copies of " + file.path() + " do not match its stripes");
        }
        return copies;
    }
}
