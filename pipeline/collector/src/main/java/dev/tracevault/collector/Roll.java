package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.spool.Segment;
import dev.tracevault.ingest.LiveSources;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.vault.Transaction;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One segment on its way into the vault. Each kind of input in it is a source. */
final class Roll {
    /** Leaves room above each id for connection ids. */
    private static final int ID_SHIFT = 2;

    private record Input(String name, String kind) {}

    /** Whether an earlier try has read the current record, and tallied it. */
    boolean isRereading;

    private final @Nullable Transaction transaction;
    private final long endMicros;
    private final Set<Long> setAside;
    private final PlausibleTimes times;

    private final Segment segment;
    private final Map<Input, Source> sources = new LinkedHashMap<>();
    private final Map<Source, Long> sizes = new HashMap<>();

    /** Without a transaction it is a trial, whose rows are only checked. */
    Roll(Segment segment, Duration interval, Set<Long> setAside, @Nullable Transaction transaction) {
        long intervalMicros = interval.toMillis() * 1000;
        this.endMicros = (segment.startMicros() / intervalMicros + 1) * intervalMicros;
        this.setAside = setAside;
        this.segment = segment;
        this.transaction = transaction;
        this.times = new PlausibleTimes(segment.startMicros());
    }

    /** The id of the roll's first source. */
    static long idOf(Segment segment) {
        return idOf(segment, 0);
    }

    /** For rows whose times a sender chose. */
    RowSink newSink() {
        return times.guard(newUnguardedSink());
    }

    RowSink newUnguardedSink() {
        return transaction == null ? CheckedRows::new : transaction.newSink();
    }

    Transaction transaction() {
        return requireNonNull(transaction);
    }

    /** When it is due to end. */
    long endMicros() {
        return endMicros;
    }

    /** The places in the segment of the records that are not to be decoded. */
    Set<Long> setAside() {
        return setAside;
    }

    Segment segment() {
        return segment;
    }

    Source source(String name, String kind) {
        return sources.computeIfAbsent(new Input(name, kind), unused -> new Source(idOf(segment, sources.size()), 0));
    }

    void setSize(Source source, long bytes) {
        sizes.put(source, bytes);
    }

    boolean isEmpty() {
        return sources.isEmpty();
    }

    long records() {
        return sources.values().stream().mapToLong(Source::records).sum();
    }

    void writeSources(RowSink sink) {
        if (times.replaced() > 0) {
            sources.values()
                    .iterator()
                    .next()
                    .note("implausible times in this roll, replaced by its start", times.replaced());
        }
        sources.forEach((input, source) -> {
            if (source.lastMicros() == 0) {
                source.includeTime(segment.startMicros());
            }
            source.end(sizes.getOrDefault(source, 0L), null);
            LiveSources.write(sink, source, input.name(), input.kind());
        });
    }

    private static long idOf(Segment segment, int index) {
        return Hashes.mix(Hashes.mix(segment.startMicros()) + Hashes.mix(segment.number()) + index) >>> ID_SHIFT;
    }
}
