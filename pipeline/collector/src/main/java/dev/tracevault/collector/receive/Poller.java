package dev.tracevault.collector.receive;

import dev.tracevault.collector.health.Trouble;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Does some work every so often on a thread of its own, and once more when it is told to finish. */
final class Poller {
    private static final Duration MAX_SETTLING = Duration.ofSeconds(3);
    private static final Duration MAX_FINISHING = Duration.ofSeconds(30);

    private final CountDownLatch stopping = new CountDownLatch(1);
    private final Thread thread;

    /** @param isUnsettled whether the work left something that it can take in a moment, which is worth delaying a stop */
    Poller(Duration interval, Trouble trouble, Trouble.Work work, BooleanSupplier isUnsettled) {
        thread = new Thread(
                () -> {
                    try {
                        do {
                            trouble.attempt(work);
                        } while (!stopping.await(interval.toMillis(), TimeUnit.MILLISECONDS));
                        trouble.attempt(work);
                        for (long left = MAX_SETTLING.dividedBy(interval);
                                left > 0 && isUnsettled.getAsBoolean();
                                left--) {
                            Thread.sleep(interval.toMillis());
                            trouble.attempt(work);
                        }
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "poll");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns false if work that takes too long is left behind. The next start does what that has not recorded. */
    boolean finish() {
        stopping.countDown();
        try {
            thread.join(MAX_FINISHING.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }
}
