package dev.tracevault.vault;

import dev.tracevault.vault.file.DataFile;
import java.util.List;

/**
 * What compacting, expiring or protecting did, or would do in a dry run.
 *
 * @param rows how many rows were rewritten, or how many expired
 */
public record RewriteSummary(long removedFiles, long removedBytes, long addedFiles, long addedBytes, long rows) {
    static final RewriteSummary NOTHING = new RewriteSummary(0, 0, 0, 0, 0);

    static RewriteSummary of(List<DataFile> removed, List<DataFile> added, long rows) {
        return new RewriteSummary(removed.size(), bytesOf(removed), added.size(), bytesOf(added), rows);
    }

    RewriteSummary plus(RewriteSummary other) {
        return new RewriteSummary(
                removedFiles + other.removedFiles,
                removedBytes + other.removedBytes,
                addedFiles + other.addedFiles,
                addedBytes + other.addedBytes,
                rows + other.rows);
    }

    static long bytesOf(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::bytes).sum();
    }

    static long rowsOf(List<DataFile> files) {
        return files.stream().mapToLong(DataFile::rows).sum();
    }
}
