package dev.tracevault.http.api;

import dev.tracevault.http.HttpStatusException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * A fair semaphore whose waiters can be cancelled. Polling the JDK's Semaphore with a timeout would move a waiter to
 * the back of the queue at each poll.
 */
final class FairSemaphore {
    private static final int MAX_WAITING = 100;

    private final Duration checkInterval;
    private final Queue<Thread> waiting = new ArrayDeque<>();
    private int free;

    FairSemaphore(int count, Duration checkInterval) {
        this.free = count;
        this.checkInterval = checkInterval;
    }

    /** {@code check} is called periodically during the wait, and can end the wait by throwing. */
    synchronized void take(Duration maxWait, Runnable check) throws InterruptedException {
        if (waiting.size() >= MAX_WAITING) {
            throw busy();
        }
        long deadlineNanos = System.nanoTime() + maxWait.toNanos();
        Thread self = Thread.currentThread();
        waiting.add(self);
        try {
            while (free == 0 || !self.equals(waiting.peek())) {
                if (System.nanoTime() - deadlineNanos > 0) {
                    throw busy();
                }
                wait(checkInterval.toMillis());
                check.run();
            }
            free--;
        } finally {
            waiting.remove(self);
            notifyAll();
        }
    }

    synchronized void release() {
        free++;
        notifyAll();
    }

    private static HttpStatusException busy() {
        return new HttpStatusException(503, "the server is busy with other queries; try again");
    }
}
