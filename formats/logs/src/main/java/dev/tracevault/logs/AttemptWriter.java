package dev.tracevault.logs;

import dev.tracevault.logs.attempt.Attempt;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Auth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Gathers attempts on one thread at a time, so that each thread can write its share while the others go on. */
final class AttemptWriter {
    private final Supplier<RowSink> sinks;
    private final Map<Thread, RowWriter> writers = new ConcurrentHashMap<>();
    private List<Attempt> gathered = new ArrayList<>();

    AttemptWriter(Supplier<RowSink> sinks) {
        this.sinks = sinks;
    }

    void add(Attempt attempt) {
        gathered.add(attempt);
    }

    /** Takes what has been gathered, and returns the work of writing it. */
    Runnable take() {
        List<Attempt> attempts = gathered;
        gathered = new ArrayList<>();
        return () -> {
            RowWriter rows = writers.computeIfAbsent(
                    Thread.currentThread(), thread -> sinks.get().writer(Auth.TABLE));
            attempts.forEach(attempt -> attempt.writeTo(rows));
        };
    }
}
