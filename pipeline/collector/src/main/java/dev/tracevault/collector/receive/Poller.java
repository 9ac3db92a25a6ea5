package dev.tracevault.collector.receive;

import dev.tracevault.collector.health.FailureLog;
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

    /**
     * {@code isUnsettled} says whether the work has left something that it can take in a moment, for which a stop
     * should wait.
     */
    Poller(Duration interval, FailureLog failures, FailureLog.Work work, BooleanSupplier isUnsettled) {
        thread = new Thread(
                () -> {
                    try {
                        do {
                            failures.attempt(work);
                        } while (!stopping.await(interval.toMillis(), TimeUnit.MILLISECONDS));
                        failures.attempt(work);
                        for (long left = MAX_SETTLING.dividedBy(interval);
                                left > 0 && isUnsettled.getAsBoolean();
                                left--) {
                            Thread.sleep(interval.toMillis());
                            failures.attempt(work);
                        }
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "poll");
        thread.setDaemon(true);
        thread.start();
    }

    /**
     * Returns false if the work took too long and was left running. The next start does whatever that work has not
     * recorded.
     */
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
