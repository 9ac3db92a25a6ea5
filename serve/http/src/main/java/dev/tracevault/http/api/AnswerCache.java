package dev.tracevault.http.api;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tracevault.http.Role;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.query.internal.SqlText;
import dev.tracevault.vault.log.Snapshot;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * Caches answers in memory until the data files that they were read from change. Identical requests that arrive
 * together share one computation.
 */
final class AnswerCache<T> {
    private static final long MAX_BYTES =
            Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 20);

    private record Key(Role role, String query, TimeRange range, String filesDigest) {}

    private final AsyncCache<Key, T> cache;

    AnswerCache(ToIntFunction<T> bytes) {
        this.cache = Caffeine.newBuilder()
                .maximumWeight(MAX_BYTES)
                .<Key, T>weigher((key, answer) ->
                        bytes.applyAsInt(answer) + 2 * key.query().length())
                .buildAsync();
    }

    /** The answer must depend only on the tables that {@code query} mentions. A failure is not cached. */
    T get(Role role, Snapshot snapshot, String query, TimeRange range, Supplier<T> compute) {
        Key key = new Key(role, query, range, SqlText.digestOfFiles(query, snapshot, range));
        while (true) {
            CompletableFuture<T> created = new CompletableFuture<>();
            CompletableFuture<T> existing = cache.asMap().putIfAbsent(key, created);
            if (existing == null) {
                try {
                    created.complete(compute.get());
                } finally {
                    if (!created.isDone()) {
                        cache.asMap().remove(key, created);
                        created.cancel(false);
                    }
                }
            }
            try {
                return (existing == null ? created : existing).join();
            } catch (CancellationException otherRequestFailed) {
                // The request that was computing the answer failed. Loop, so that this request computes it and gets its
                // own error.
            }
        }
    }
}
