package dev.tracevault.http.api;

import static java.util.Objects.requireNonNull;

import dev.tracevault.http.HttpStatusException;
import dev.tracevault.http.Role;
import dev.tracevault.keys.internal.master.KeyUnavailableException;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.Engine;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.duckdb.EmbeddedEngine;
import dev.tracevault.vault.Vault;
import dev.tracevault.vault.file.StaleSnapshotException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs queries, a few at a time and each in its own engine, and stops one at the time limit or when it is cancelled.
 * The {@code isCancelled} check is polled on the caller's thread, both while the query waits for a slot and while it
 * runs.
 */
final class QueryRunner implements AutoCloseable {
    private static final int MAX_RUNNING = 4;
    private static final int MAX_TRIES = 3;
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

    private final Map<Role, Vault> vaults;
    private final ApiSettings settings;
    private final FairSemaphore slots = new FairSemaphore(MAX_RUNNING, CHECK_INTERVAL);
    private final FairSemaphore lowPrioritySlots = new FairSemaphore(MAX_RUNNING - 1, CHECK_INTERVAL);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile boolean isClosed;

    QueryRunner(Vault vault, ApiSettings settings) {
        this.vaults = Map.of(Role.FULL, vault, Role.MASKED, vault.withoutKeys());
        this.settings = settings;
    }

    Vault vault(Role role) {
        return requireNonNull(vaults.get(role));
    }

    EmbeddedEngine open(Role role) {
        return EmbeddedEngine.open(
                vault(role), settings.threads(), GeoDatabases.open(settings.geoFiles()), settings.memoryBytes());
    }

    <T> T run(Role role, BooleanSupplier isCancelled, Function<EmbeddedEngine, T> work) {
        return run(List.of(slots), () -> open(role), isCancelled, work);
    }

    /**
     * Runs work that may take long. Such work never takes the last slot, which stays free for the dashboard's reports.
     */
    <E extends Engine, T> T runLowPriority(Supplier<E> engines, BooleanSupplier isCancelled, Function<E, T> work) {
        return run(List.of(lowPrioritySlots, slots), engines, isCancelled, work);
    }

    @Override
    public void close() {
        isClosed = true;
        threads.shutdown();
    }

    private <E extends Engine, T> T run(
            List<FairSemaphore> needed, Supplier<E> engines, BooleanSupplier isCancelled, Function<E, T> work) {
        try {
            throwIfCancelled(isCancelled);
            take(needed, isCancelled);
            AtomicReference<@Nullable Engine> running = new AtomicReference<>();
            Future<T> result = threads.submit(() -> {
                try (E engine = engines.get()) {
                    running.set(engine);
                    return retryingIfStale(() -> work.apply(engine));
                } finally {
                    needed.forEach(FairSemaphore::release);
                }
            });
            try {
                return await(result, isCancelled);
            } finally {
                if (!result.isDone()) {
                    Thread canceller = new Thread(() -> keepCancelling(running, result), "query-canceller");
                    canceller.setDaemon(true);
                    canceller.start();
                }
            }
        } catch (InterruptedException | RejectedExecutionException e) {
            throw new HttpStatusException(503, "the server is stopping");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof KeyUnavailableException || e.getCause() instanceof HttpStatusException) {
                throw (TracevaultException) e.getCause();
            }
            if (e.getCause() instanceof OutOfMemoryError) {
                throw new HttpStatusException(
                        400, "the server's heap cannot hold this answer; ask for less, or raise its --memory");
            }
            throw e.getCause() instanceof TracevaultException wrong
                    ? new HttpStatusException(400, String.valueOf(wrong.getMessage()))
                    : new IllegalStateException(e.getCause());
        }
    }

    private void take(List<FairSemaphore> needed, BooleanSupplier isCancelled) throws InterruptedException {
        int taken = 0;
        try {
            for (; taken < needed.size(); taken++) {
                needed.get(taken).take(settings.timeLimit().multipliedBy(2), () -> throwIfCancelled(isCancelled));
            }
        } finally {
            if (taken < needed.size()) {
                needed.subList(0, taken).forEach(FairSemaphore::release);
            }
        }
    }

    private <T> T await(Future<T> result, BooleanSupplier isCancelled) throws InterruptedException, ExecutionException {
        long deadlineNanos = System.nanoTime() + settings.timeLimit().toNanos();
        while (!hasEnded(result)) {
            throwIfCancelled(isCancelled);
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new HttpStatusException(
                        408,
                        "the query took more than " + settings.timeLimit().toSeconds()
                                + " s; narrow the time range, or raise the server's --query-timeout");
            }
        }
        return result.get();
    }

    private void throwIfCancelled(BooleanSupplier isCancelled) {
        if (isClosed) {
            throw new HttpStatusException(503, "the server is stopping");
        }
        if (isCancelled.getAsBoolean()) {
            throw new HttpStatusException(409, "the query was cancelled");
        }
    }

    /**
     * Cancels repeatedly until the work ends. One cancel stops only a query that is running, and the work may not have
     * started its query yet, or be between two queries.
     */
    private static void keepCancelling(AtomicReference<@Nullable Engine> running, Future<?> result) {
        while (!result.isDone()) {
            Optional.ofNullable(running.get()).ifPresent(Engine::cancel);
            LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
        }
    }

    private static boolean hasEnded(Future<?> result) throws InterruptedException, ExecutionException {
        try {
            result.get(CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException notYet) {
            return false;
        }
    }

    private static <T> T retryingIfStale(Supplier<T> work) {
        for (int tries = 1; ; tries++) {
            try {
                return work.get();
            } catch (StaleSnapshotException e) {
                if (tries == MAX_TRIES) {
                    throw e;
                }
            }
        }
    }
}
