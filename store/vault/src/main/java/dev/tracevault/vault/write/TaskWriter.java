package dev.tracevault.vault.write;

import dev.tracevault.model.RowSink;
import dev.tracevault.vault.file.DataFile;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Writes rows into {@code _staging/} for a transaction that another process will commit. */
public final class TaskWriter implements AutoCloseable {
    private final WriterPool writers;
    private final Queue<BatchingSink> sinks = new ConcurrentLinkedQueue<>();

    public TaskWriter(WriterPool writers) {
        this.writers = writers;
    }

    public RowSink newSink() {
        BatchingSink sink = new BatchingSink(writers);
        sinks.add(sink);
        return sink;
    }

    /** Returns the files for a transaction to adopt. Those that are not adopted are removed when it ends. */
    public List<DataFile> finish() {
        sinks.forEach(BatchingSink::flush);
        return writers.finish(Runnable::run);
    }

    @Override
    public void close() {
        writers.abort();
    }
}
