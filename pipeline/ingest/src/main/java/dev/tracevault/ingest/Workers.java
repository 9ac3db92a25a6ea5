package dev.tracevault.ingest;

import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads of one ingest. With one thread, work runs on the caller's. */
final class Workers implements Executor, AutoCloseable {
    private final @Nullable ExecutorService pool;
    private volatile boolean closed;

    Workers(int threads) {
        pool = threads == 1 ? null : Executors.newFixedThreadPool(threads);
    }

    @Override
    public void execute(Runnable task) {
        if (pool == null) {
            task.run();
        } else if (!closed) {
            pool.execute(task);
        }
    }

    /** Returns what a task threw, to be thrown again. */
    static RuntimeException causeOf(CompletionException failure) {
        if (failure.getCause() instanceof Error error) {
            throw error;
        }
        return failure.getCause() instanceof RuntimeException cause ? cause : failure;
    }

    /** Waits for running tasks, so that none still writes when a failed transaction is cleared away. */
    @Override
    public void close() {
        closed = true;
        if (pool != null) {
            pool.shutdown();
            try {
                pool.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
