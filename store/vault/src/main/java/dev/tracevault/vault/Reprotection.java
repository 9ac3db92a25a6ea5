package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Rewrites the files that do not follow the column policy. No old file is kept, because they expose values that
 * should now be protected.
 */
public final class Reprotection {
    private Reprotection() {}

    /** Rewrites every outdated file. {@code progress} receives the total bytes of the old files that are done. */
    public static RewriteSummary run(Vault vault, LongConsumer progress) {
        RewriteSummary total = StripeCopies.replaceAll(vault, transaction -> remaining(vault, transaction), progress);
        if (total.removedFiles() > 0) {
            Compaction.updateDerivedData(vault, false);
        }
        return total;
    }

    /** Deletes the outdated files that cannot be rewritten, and returns the others. */
    private static List<DataFile> remaining(Vault vault, Transaction transaction) {
        // Retired files may be outdated too. Nothing records which of them are, so delete them all.
        transaction.correction().deleteRetiredFiles(Long.MAX_VALUE);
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
        return OutdatedFiles.in(transaction.base(), vault.policies()).files();
    }
}
