package dev.tracevault.federation.query;

import dev.tracevault.federation.net.Network;
import dev.tracevault.federation.store.Provider;
import dev.tracevault.federation.store.Requests;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pushes one query's rows through its operators on one site. It works in short time slices, so that heartbeats
 * continue. It pauses while many rows are in flight to other sites, so that memory stays bounded.
 */
final class RowScheduler {
    private static final Duration SLICE = Duration.ofMillis(20);
    private static final int ROWS_BETWEEN_CHECKS = 32;
    private static final int MAX_BACKLOG = 8192;

    final Requests requests;

    private record Feed<T>(Iterator<T> rows, Consumer<T> to) {
        boolean passOne() {
            boolean hasRow = rows.hasNext();
            if (hasRow) {
                to.accept(rows.next());
            }
            return hasRow;
        }
    }

    private final class Reading {
        final SiteData.Cursor cursor;
        final Consumer<List<@Nullable Object>> to;
        boolean isBusy;

        Reading(SiteData.Cursor cursor, Consumer<List<@Nullable Object>> to) {
            this.cursor = cursor;
            this.to = to;
        }

        void readMore() {
            isBusy = true;
            network.offload(
                    cursor::next,
                    rows -> {
                        isBusy = false;
                        if (rows.isEmpty() || !readings.contains(this)) {
                            end();
                        } else {
                            feed(rows.iterator(), to);
                        }
                        wake();
                    },
                    failure -> {
                        boolean isWanted = readings.contains(this);
                        isBusy = false;
                        end();
                        if (isWanted) {
                            onFailure.accept(failure);
                        }
                    });
        }

        void abandon() {
            if (isBusy) {
                cursor.cancel();
                network.every(network.heartbeatPeriod(), () -> {
                    cursor.cancel();
                    return isBusy;
                });
            } else {
                end();
            }
        }

        void end() {
            readings.remove(this);
            cursor.close();
        }
    }

    private final Network network;
    private final Consumer<Boolean> afterSlice;
    private final Consumer<Throwable> onFailure;
    private final Deque<Feed<?>> feeds = new ArrayDeque<>();
    private final List<Reading> readings = new ArrayList<>();
    private int waiting;
    private boolean isAwake;
    private boolean isClosed;

    /** {@code afterSlice} is called after each time slice, with true if there is nothing left to do or to wait for. */
    RowScheduler(Network network, Provider provider, Consumer<Boolean> afterSlice, Consumer<Throwable> onFailure) {
        this.network = network;
        this.afterSlice = afterSlice;
        this.onFailure = onFailure;
        this.requests = provider.requests(this::wake);
    }

    void read(SiteData.Cursor cursor, Consumer<List<@Nullable Object>> to) {
        readings.add(new Reading(cursor, to));
        wake();
    }

    <T> void feed(Iterator<T> rows, Consumer<T> to) {
        feeds.add(new Feed<>(rows, to));
        wake();
    }

    /**
     * Adds to the count of rows that the coordinator has not acknowledged. An acknowledgement passes a negative number.
     */
    void countWaiting(int rows) {
        waiting += rows;
        if (rows < 0) {
            wake();
        }
    }

    /** Calls {@code then} with the answer. Until it comes, the waiting row counts as being in flight. */
    <T> void await(CompletableFuture<T> answer, Consumer<T> then) {
        waiting++;
        CompletableFuture<?> unused = answer.thenAccept(value -> {
            waiting--;
            then.accept(value);
        });
    }

    void stopReading() {
        List.copyOf(readings).forEach(Reading::abandon);
        readings.clear();
    }

    void wake() {
        if (!isAwake && !isClosed) {
            isAwake = true;
            network.after(Duration.ZERO, () -> guard(this::slice));
        }
    }

    /** Runs a task so that an exception fails the query and not the peer. */
    void guard(Runnable task) {
        try {
            if (!isClosed) {
                task.run();
            }
        } catch (RuntimeException e) {
            onFailure.accept(e);
        }
    }

    void close() {
        isClosed = true;
        stopReading();
        feeds.clear();
        requests.close();
    }

    private void slice() {
        isAwake = false;
        long startMicros = network.nowMicros();
        for (int rows = 1;
                !feeds.isEmpty()
                        && hasRoom()
                        && (rows % ROWS_BETWEEN_CHECKS != 0 || !network.isOlder(startMicros, SLICE));
                rows++) {
            // Take the newest feed first. An older feed produced it, and finishing it frees memory.
            if (!feeds.getLast().passOne()) {
                feeds.removeLast();
            }
        }
        if (hasRoom() && feeds.isEmpty()) {
            readings.stream().filter(reading -> !reading.isBusy).forEach(Reading::readMore);
        } else if (hasRoom()) {
            wake();
        }
        afterSlice.accept(feeds.isEmpty() && readings.isEmpty() && requests.backlog() == 0);
    }

    private boolean hasRoom() {
        return Math.max(requests.backlog(), waiting) < MAX_BACKLOG;
    }
}
