package dev.tracevault.logs;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs jobs on every thread, with the middle step of each in the order in which they were given. A job stays on one
 * thread, because handing many small objects to another core costs more than making them.
 */
final class OrderedJobs {
    private final Executor executor;
    private final int jobsAhead;
    private final Deque<CompletableFuture<?>> running = new ArrayDeque<>();
    private CompletableFuture<?> lastTurn = CompletableFuture.completedFuture(null);

    /** The executor must start tasks in order, since each waits for the one before it. */
    OrderedJobs(Executor executor, int threads) {
        this.executor = executor;
        this.jobsAhead = Math.min(4 * threads, 64);
    }

    /** {@code inOrder} takes what {@code first} made, and returns the last step. */
    <T> void add(Supplier<T> first, Function<T, Runnable> inOrder) {
        if (running.size() == jobsAhead) {
            running.remove().join();
        }
        CompletableFuture<?> before = lastTurn;
        CompletableFuture<Runnable> turn = new CompletableFuture<>();
        lastTurn = turn;
        Supplier<Runnable> untilLastStep = () -> {
            T made = first.get();
            before.join();
            return inOrder.apply(made);
        };
        running.add(CompletableFuture.runAsync(
                () -> turn.completeAsync(untilLastStep, Runnable::run).join().run(), executor));
    }

    /** Returns once every job is done. */
    void await() {
        while (!running.isEmpty()) {
            running.remove().join();
        }
    }
}
