package dev.tracevault.cluster.internal.formats;

import dev.tracevault.model.Content;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a file's records in order from a sync point, a batch at a time. */
public interface RecordScanner<V> {
    interface Opener<V> {
        /** Fails if the file's first bytes are those of another format. */
        RecordScanner<V> open(byte[] head, Content content, SyncPoint from) throws IOException;
    }

    /**
     * Reads the next batch, of records that start within the given number of bytes. Returns the number of values in the
     * batch.
     */
    int scan(int bytes);

    /** Copies one of the batch's values, and returns its offset in the file. */
    long copy(int index, V into);

    /** Where the next batch starts. */
    SyncPoint next();

    /** Whether the file has ended, cleanly or at damage. */
    boolean isFinished();

    @Nullable
    String damage();
}
