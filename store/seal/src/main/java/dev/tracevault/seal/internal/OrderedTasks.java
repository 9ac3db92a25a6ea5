package dev.tracevault.seal.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on several threads, and returns their results in the order they were started. Only one thread may call it.
 */
public final class OrderedTasks<T> implements AutoCloseable {
    /**
     * A buffered part is in memory up to three times: as it was read, while it is converted, and as it will be written.
     */
    public static final int COPIES_OF_A_PART = 3;

    private static final long PARTS_THAT_FIT = Runtime.getRuntime().maxMemory() * 3 / 5 / SealOptions.PART_BYTES;

    private final int capacity;
    private final @Nullable ExecutorService pool;
    private final Deque<FutureTask<T>> running = new ArrayDeque<>();

    /**
     * With one thread, tasks run on the caller's. {@code copies} is how many copies of a whole part each task holds in
     * memory, which may be 0.
     */
    public OrderedTasks(int threads, int copies) {
        capacity = threads == 1 ? 1 : copies > 0 ? partsInMemory(threads, copies) : 4 * threads;
        pool = threads == 1 ? null : newPool(threads);
    }

    static int partsInMemory(int threads, int copies) {
        return (int) Math.max(1, Math.min(threads + 1, PARTS_THAT_FIT / copies));
    }

    /** The pool's threads end when idle, so a stream that is never closed leaks none. */
    static ExecutorService newPool(int threads) {
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(threads, threads, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(task, "seal");
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    static <T> T resultOf(Future<T> task) throws IOException {
        try {
            return task.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    public boolean isFull() {
        return running.size() >= capacity;
    }

    public boolean isEmpty() {
        return running.isEmpty();
    }

    public void start(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        running.add(task);
        if (pool == null) {
            task.run();
        } else {
            pool.execute(task);
        }
    }

    public T takeOldest() throws IOException {
        return resultOf(running.remove());
    }

    /** Waits for the running tasks, so that none is still writing when a failed output is removed. */
    @Override
    public void close() {
        running.forEach(task -> task.cancel(false));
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
