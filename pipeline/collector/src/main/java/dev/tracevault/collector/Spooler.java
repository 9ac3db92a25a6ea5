package dev.tracevault.collector;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.health.Trouble;
import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.collector.spool.Segment;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.Spool.Reserve;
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
    private final Tallies tallies;
    private final BooleanSupplier commitsWork;
    private final Trouble trouble;
    private final Thread thread = new Thread(this::run, "spool");
    private final CountDownLatch inputEnded = new CountDownLatch(1);
    private final Map<Tallies.Sender, Long> dropped = new ConcurrentHashMap<>();
    private volatile boolean isStopping;
    private volatile long lastSegment = Long.MAX_VALUE;
    private volatile boolean isSynced = true;
    private boolean isFull;

    Spooler(
            Inbox inbox,
            Spool spool,
            Duration roll,
            Tallies tallies,
            BooleanSupplier commitsWork,
            Consumer<String> log) {
        this.inbox = inbox;
        this.spool = spool;
        this.rollMillis = roll.toMillis();
        this.tallies = tallies;
        this.commitsWork = commitsWork;
        this.trouble = new Trouble("Writing the spool", log);
    }

    void start() {
        thread.start();
    }

    /** From now on data cannot wait in memory for room: the reserve is used, and what still does not fit is dropped. */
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
        return trouble.isOn();
    }

    boolean isLast(Segment segment) {
        return segment.number() >= lastSegment;
    }

    /** Whether {@link #dropped} is complete, and in the tallies. */
    boolean hasCountedDrops() {
        return lastSegment != Long.MAX_VALUE;
    }

    /** The records that found no room at the stop. */
    Map<Tallies.Sender, Long> dropped() {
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
            dropped.forEach(
                    (sender, count) -> tallies.add(sender.input(), sender.address(), Tallies.Count.QUEUE_DROPS, count));
            lastSegment =
                    spool.waiting().stream().mapToLong(Segment::number).max().orElse(0);
            endSegment();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void drain(boolean rolls) throws InterruptedException {
        trouble.attempt(() -> {
            try {
                spool.drain(inbox);
            } finally {
                if (rolls) {
                    spool.endSegment();
                }
            }
        });
    }

    /** Rows are smaller than what they are made from, so while commits work, each makes room for more. */
    private void drainOrDrop() throws InterruptedException {
        while (!isFull && !tries(() -> spool.drain(inbox, Reserve.FOR_A_COMMIT))) {
            if (spool.isEmpty() || !commitsWork.getAsBoolean()) {
                if (!trouble.attempt(() -> spool.drain(inbox, Reserve.NONE))) {
                    // For good: lines of a followed file that were spooled after dropped ones would hide the gap.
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
    private void drop(Received record) {
        if (record.kind() != Received.Kind.LINES) {
            String input =
                    switch (record.kind()) {
                        case EXPORT -> LiveFlows.INPUT;
                        case SYSLOG -> LiveLogins.INPUT;
                        default -> record.name();
                    };
            dropped.merge(new Tallies.Sender(input, record.from()), 1L, Long::sum);
        }
    }

    /** For work that has a fallback, and so needs no warning. */
    private static boolean tries(Trouble.Work work) throws InterruptedException {
        return new Trouble("", warning -> {}).attempt(work);
    }
}
