package dev.tracevault.logs;

import dev.tracevault.logs.format.LogRows;
import dev.tracevault.model.RowSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Collects rows on one thread at a time, so that each thread can write its own batch while the others go on. */
final class RowQueue {
    private final Supplier<RowSink> sinks;
    private final Map<Thread, RowSink> sinkByThread = new ConcurrentHashMap<>();
    private List<LogRows> queued = new ArrayList<>();

    RowQueue(Supplier<RowSink> sinks) {
        this.sinks = sinks;
    }

    void add(LogRows rows) {
        queued.add(rows);
    }

    /** Empties the queue, and returns the work of writing what was in it. */
    Runnable take() {
        List<LogRows> batch = queued;
        queued = new ArrayList<>();
        return () -> {
            RowSink sink = sinkByThread.computeIfAbsent(Thread.currentThread(), thread -> sinks.get());
            batch.forEach(rows -> rows.writeTo(sink));
        };
    }
}
