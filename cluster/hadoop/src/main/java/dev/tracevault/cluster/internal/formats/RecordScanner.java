package dev.tracevault.cluster.internal.formats;

import dev.tracevault.model.Content;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a file's records in order from a mark, a batch at a time. */
public interface RecordScanner<V> {
    interface Opener<V> {
        /** Fails if the file's first bytes are those of another format. */
        RecordScanner<V> open(byte[] head, Content content, SyncPoint from) throws IOException;
    }

    /** Moves on, reading no record that starts past so many more bytes. Returns how many values the batch has. */
    int scan(int bytes);

    /** Returns the value's offset in the file. */
    long copy(int index, V into);

    /** Where the next batch starts. */
    SyncPoint next();

    /** Whether the file has ended, cleanly or at damage. */
    boolean isFinished();

    @Nullable
    String damage();
}
