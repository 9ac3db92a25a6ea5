package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.RandomInput;
import java.io.EOFException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;

/**
 * Reads the original of a sealed file at any position. It caches the latest parts, and decrypts ahead of a sequential
 * reader.
 */
public final class PartCache implements RandomInput {
    private final SealedFile file;
    private final int partsAhead;
    private final ExecutorService pool;
    private final Map<Integer, FutureTask<byte[]>> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);

    /** Closing the cache closes the file. With one thread, the cache does not read ahead. */
    public PartCache(SealedFile file, int threads) {
        this.file = file;
        this.partsAhead = Math.max(0, OrderedTasks.partsInMemory(threads, OrderedTasks.COPIES_OF_A_PART) - 2);
        this.pool = OrderedTasks.newPool(threads);
    }

    @Override
    public long size() {
        return file.size();
    }

    @Override
    public void readFully(long position, byte[] into, int offset, int length) throws IOException {
        if (length > size() - position) {
            throw new EOFException();
        }
        for (int done = 0; done < length; ) {
            byte[] part = part((int) ((position + done) / file.partBytes()));
            int skipped = (int) ((position + done) % file.partBytes());
            int count = Math.min(length - done, part.length - skipped);
            System.arraycopy(part, skipped, into, offset + done, count);
            done += count;
        }
    }

    @Override
    public void close() throws IOException {
        pool.shutdown();
        file.close();
    }

    private byte[] part(int number) throws IOException {
        FutureTask<byte[]> task = taskFor(number);
        task.run();
        try {
            return OrderedTasks.resultOf(task);
        } catch (IOException e) {
            // Do not cache the failure, as the storage may answer next time.
            synchronized (this) {
                leastRecentFirst.remove(number, task);
            }
            throw e;
        }
    }

    private synchronized FutureTask<byte[]> taskFor(int number) {
        FutureTask<byte[]> task = leastRecentFirst.computeIfAbsent(number, this::newTask);
        if (leastRecentFirst.containsKey(number - 1)) {
            for (int next = number + 1; next <= number + partsAhead && next < file.partCount(); next++) {
                if (leastRecentFirst.get(next) == null) {
                    FutureTask<byte[]> ahead = newTask(next);
                    leastRecentFirst.put(next, ahead);
                    pool.execute(ahead);
                }
            }
        }
        while (leastRecentFirst.size() > partsAhead + 2) {
            leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
        }
        return task;
    }

    private FutureTask<byte[]> newTask(int number) {
        return new FutureTask<>(() -> file.part(number));
    }
}
