package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.TracevaultException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The memory that several DuckDB databases share. A database's limit is fixed when it opens, so each reserves its whole
 * limit, and waits its turn while others hold too much. Thread-safe.
 */
final class MemoryPool {
    private final int totalMib;
    private final Duration maxWait;
    private final Semaphore freeMib;

    MemoryPool(int totalMib, Duration maxWait) {
        this.totalMib = totalMib;
        this.maxWait = maxWait;
        this.freeMib = new Semaphore(totalMib, true);
    }

    long totalBytes() {
        return (long) totalMib << 20;
    }

    /** Reserves the bytes, or the whole pool if that is smaller. */
    Reservation reserve(long bytes) {
        int mib = (int) Math.min(totalMib, Math.max(1, bytes >> 20));
        try {
            if (freeMib.tryAcquire(mib, maxWait.toMillis(), TimeUnit.MILLISECONDS)) {
                return new Reservation(mib);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TracevaultException("the query was cancelled", e);
        }
        throw new TracevaultException("out of memory, as other queries hold all of it; try again, or raise --memory");
    }

    /** Memory that is reserved until this is closed. Closing it twice is harmless. */
    final class Reservation implements AutoCloseable {
        private final AtomicInteger heldMib;

        private Reservation(int mib) {
            this.heldMib = new AtomicInteger(mib);
        }

        long bytes() {
            return (long) heldMib.get() << 20;
        }

        @Override
        public void close() {
            freeMib.release(heldMib.getAndSet(0));
        }
    }
}
