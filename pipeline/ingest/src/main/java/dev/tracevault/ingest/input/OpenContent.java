package dev.tracevault.ingest.input;

import dev.tracevault.model.Content;
import java.io.Closeable;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.Executor;

/** Content that works out its own fingerprint from the bytes that pass through it. */
public interface OpenContent extends Content, Closeable {
    /** Says, before any is read, which sizes {@link #prefix} will be asked for. */
    void expectPrefixes(Collection<Long> sizes);

    /** Returns the fingerprint of the first {@code size} bytes, reading as far as it must; empty if there are fewer. */
    Optional<Fingerprint> prefix(long size, Executor executor);

    /** Reads to the end, and returns the fingerprint of all that could be read. */
    Fingerprint whole(Executor executor);
}
