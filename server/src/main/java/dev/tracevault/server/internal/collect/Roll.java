package dev.tracevault.server.internal.collect;

import dev.tracevault.ingest.internal.LiveSources;
import dev.tracevault.model.internal.Hashes;
import dev.tracevault.model.internal.RowSink;
import dev.tracevault.model.internal.Source;
import dev.tracevault.server.internal.spool.Segment;
import dev.tracevault.vault.internal.Transaction;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** One segment on its way into the vault. Each kind of input in it is a source. */
final class Roll {
    /** Leaves room above each id for connection ids. */
    private static final int ID_SHIFT = 2;

    private record Input(String name, String kind) {}

    final Transaction transaction;

    /** Whether an earlier try has read the current record, and tallied it. */
    boolean isRereading;

    private final PlausibleTimes times;

    private final Segment segment;
    private final Map<Input, Source> sources = new LinkedHashMap<>();
    private final Map<Source, Long> sizes = new HashMap<>();

    Roll(Segment segment, Transaction transaction) {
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
        return times.guard(transaction.newSink());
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
