package dev.tracevault.testing;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** What DuckDB is doing in this process, as the threads' stacks show. */
public final class DuckDbWork {
    /** This query gives its first rows at once, and then searches for days. */
    public static final String ENDLESS_AFTER_ROWS =
            "SELECT range, repeat('x', 200) AS x FROM range(1000000000000000) WHERE range < 90000 OR hash(range) = 7";

    public static final String ENDLESS = "SELECT count(*) AS n FROM range(1000000000000000) WHERE hash(range) = 7";

    private static final int STEADY_LOOKS = 4;

    private DuckDbWork() {}

    public static void awaitQueries(int count) throws Exception {
        awaitThreadsIn("RunningQuery", count);
    }

    /** Waits for queries that are past their first rows. */
    public static void awaitFetches(int count) throws Exception {
        awaitThreadsIn("ResultRows", count);
    }

    /** The count must be the same in several polls in a row, because short queries and fetches come and go. */
    private static void awaitThreadsIn(String className, int count) throws Exception {
        AtomicInteger looks = new AtomicInteger();
        Await.until(
                () -> looks.updateAndGet(before -> threadsIn(className) == count ? before + 1 : 0) == STEADY_LOOKS,
                () -> threadsIn(className) + " threads are in " + className + ", not " + count);
    }

    private static long threadsIn(String className) {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack ->
                        Stream.of(stack).anyMatch(frame -> frame.getClassName().endsWith("." + className)))
                .count();
    }
}
