package dev.tracevault.vault;

import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.index.IndexBuilder;
import dev.tracevault.vault.log.Snapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/** Rewrites the files that an earlier release wrote without an index and summaries. */
public final class Indexing {
    /** About a million flows, which take a few seconds. */
    private static final long BYTES_PER_STEP = 24 << 20;

    private Indexing() {}

    /**
     * The files to rewrite, newest first. Those that {@link Compaction} is about to merge are left to it.
     *
     * @param minFiles as for {@link Compaction#run}
     */
    public static List<DataFile> remaining(Vault vault, Snapshot snapshot, int minFiles) {
        List<DataFile> unindexed = snapshot.tables().stream()
                .filter(table -> !IndexBuilder.indexedColumns(table).isEmpty())
                .flatMap(table -> snapshot.files(table).stream())
                .filter(file -> file.appendix() == null)
                .toList();
        if (unindexed.isEmpty()) {
            return unindexed;
        }
        Set<String> merged = Compaction.plan(vault, snapshot, minFiles).stream()
                .flatMap(merge -> merge.files().stream())
                .map(DataFile::path)
                .collect(Collectors.toSet());
        return unindexed.stream()
                .filter(file -> !merged.contains(file.path()))
                .sorted(Comparator.comparingLong(DataFile::minTsMicros).reversed())
                .toList();
    }

    /** Rewrites all of them. {@code progress} receives the total bytes of the old files that are done. */
    public static RewriteSummary run(Vault vault, int minFiles, LongConsumer progress) {
        return StripeCopies.replaceAll(vault, transaction -> remaining(vault, transaction.base(), minFiles), progress);
    }

    /** Rewrites a few of them, for a caller that has other work waiting. */
    public static RewriteSummary step(Vault vault, int minFiles) {
        return StripeCopies.replaceSome(
                vault, transaction -> remaining(vault, transaction.base(), minFiles), BYTES_PER_STEP, bytes -> {});
    }
}
