package dev.tracevault.collector;

import dev.tracevault.collector.health.FailureLog;
import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.Spool.Reserve;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolSegment;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Moves the inbox into the spool four times a second, and ends a segment at each roll, on a thread of its own. */
final class Spooler {
    static final Duration SYNC_INTERVAL = Duration.ofMillis(250);

    private final Inbox inbox;
    private final Spool spool;
    private final long rollMillis;
    private final SenderCounters counters;
    private final BooleanSupplier commitsWork;
    private final FailureLog failures;
    private final Thread thread = new Thread(this::run, "spool");
    private final CountDownLatch inputEnded = new CountDownLatch(1);
    private final Map<SenderCounters.Sender, Long> dropped = new ConcurrentHashMap<>();
    private volatile boolean isStopping;
    private volatile long lastSegment = Long.MAX_VALUE;
    private volatile boolean isSynced = true;
    private boolean isFull;

    Spooler(
            Inbox inbox,
            Spool spool,
            Duration roll,
            SenderCounters counters,
            BooleanSupplier commitsWork,
            Consumer<String> log) {
        this.inbox = inbox;
        this.spool = spool;
        this.rollMillis = roll.toMillis();
        this.counters = counters;
        this.commitsWork = commitsWork;
        this.failures = new FailureLog("Writing the spool", log);
    }

    void start() {
        thread.start();
    }

    /**
     * From now on, data cannot wait in memory for room on the disk. The reserve is used, and what still does not fit is
     * dropped.
     */
    void beginStopping() {
        isStopping = true;
    }

    /** Writes the rest, and ends the last segment. Call it once the receivers are closed. */
    void finish() throws InterruptedException {
        inputEnded.countDown();
        thread.join();
    }

    void awaitEnd(Duration limit) throws InterruptedException {
        thread.join(limit.toMillis());
    }

    boolean isRunning() {
        return thread.isAlive();
    }

    boolean isDelayed() {
        return failures.isFailing();
    }

    boolean isLast(SpoolSegment segment) {
        return segment.number() >= lastSegment;
    }

    /** Whether {@link #dropped} is complete, and in the counters. */
    boolean hasCountedDrops() {
        return lastSegment != Long.MAX_VALUE;
    }

    /** The records that found no room at the stop. */
    Map<SenderCounters.Sender, Long> dropped() {
        return dropped;
    }

    /** False if the disk failed to confirm the last segment. */
    boolean isSynced() {
        return isSynced;
    }

    private void run() {
        long roll = System.currentTimeMillis() / rollMillis;
        try {
            while (!inputEnded.await(
                    Math.min(SYNC_INTERVAL.toMillis(), rollMillis - System.currentTimeMillis() % rollMillis),
                    TimeUnit.MILLISECONDS)) {
                long now = System.currentTimeMillis() / rollMillis;
                if (isStopping) {
                    drainOrDrop();
                } else {
                    drain(now != roll);
                }
                roll = now;
            }
            drainOrDrop();
            // The last commit needs a segment, even if it has only the counts.
            tries(spool::beginSegment);
            dropped.forEach((sender, count) ->
                    counters.add(sender.input(), sender.address(), SenderCounters.Count.QUEUE_DROPS, count));
            lastSegment = spool.waiting().stream()
                    .mapToLong(SpoolSegment::number)
                    .max()
                    .orElse(0);
            endSegment();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void drain(boolean rolls) throws InterruptedException {
        failures.attempt(() -> {
            try {
                spool.drain(inbox);
            } finally {
                if (rolls) {
                    spool.endSegment();
                }
            }
        });
    }

    /** Rows are smaller than the records that they come from, so each commit makes room in the spool for more. */
    private void drainOrDrop() throws InterruptedException {
        while (!isFull && !tries(() -> spool.drain(inbox, Reserve.FOR_A_COMMIT))) {
            if (spool.isEmpty() || !commitsWork.getAsBoolean()) {
                if (!failures.attempt(() -> spool.drain(inbox, Reserve.NONE))) {
                    // Nothing more is spooled, because a followed file's later lines would hide the gap that the
                    // dropped ones leave.
                    isFull = true;
                    inbox.divertTo(this::drop);
                }
                return;
            }
            endSegment();
            while (!spool.waiting().isEmpty() && commitsWork.getAsBoolean()) {
                Thread.sleep(SYNC_INTERVAL.toMillis() / 5);
            }
        }
    }

    private void endSegment() throws InterruptedException {
        if (!tries(spool::endSegment)) {
            isSynced = false;
        }
    }

    /** A followed file's lines are not lost, as the next start reads them again. */
    private void drop(SpoolRecord record) {
        if (!(record instanceof FollowRecord)) {
            dropped.merge(new SenderCounters.Sender(record.input(), record.from()), 1L, Long::sum);
        }
    }

    /** Runs work that has a fallback, and so needs no warning if it fails. */
    private static boolean tries(FailureLog.Work work) throws InterruptedException {
        return new FailureLog("", warning -> {}).attempt(work);
    }
}
