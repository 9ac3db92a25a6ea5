package dev.tracevault.vault.file;

import dev.tracevault.model.TracevaultException;

/**
 * A reader's snapshot lists a file that a later commit has removed. The reader should start again on a new snapshot.
 */
public final class StaleSnapshotException extends TracevaultException {
    private static final long serialVersionUID = 1;

    public StaleSnapshotException(String table, Throwable cause) {
        super(
                "rows of the table " + table
                        + " were replaced or removed while they were being read; run the query again",
                cause);
    }
}
