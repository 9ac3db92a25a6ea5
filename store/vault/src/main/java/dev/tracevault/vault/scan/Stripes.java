package dev.tracevault.vault.scan;

import dev.tracevault.vault.file.Appendix;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.FileReader;
import dev.tracevault.vault.file.StaleSnapshotException;

/** Opens a vault's stripes, either in the process that opened the vault or in a task that was lent its keys. */
public interface Stripes {
    /**
     * Opens one of a file's stripes, which are numbered from 0.
     *
     * @throws StaleSnapshotException if a later commit has removed the file
     */
    FileReader open(DataFile file, int stripe);

    /**
     * Opens the index and summaries of a file that has them.
     *
     * @throws StaleSnapshotException if a later commit has removed the file
     */
    Appendix openAppendix(DataFile file);
}
