package dev.tracevault.server.internal.receive;

import dev.tracevault.server.internal.health.Trouble;
import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Does some work every so often on a thread of its own, and once more when it is closed. */
final class Poller implements Closeable {
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final Thread thread;

    Poller(Duration interval, Trouble trouble, Trouble.Work work) {
        thread = new Thread(
                () -> {
                    try {
                        do {
                            trouble.attempt(work);
                        } while (!stopping.await(interval.toMillis(), TimeUnit.MILLISECONDS));
                        trouble.attempt(work);
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "poll");
        thread.setDaemon(true);
        thread.start();
    }

    /** Work that is stuck, as on a full spool, is left behind: it has recorded nothing, so the next start does it. */
    @Override
    public void close() {
        stopping.countDown();
        try {
            thread.join(TimeUnit.SECONDS.toMillis(30));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
