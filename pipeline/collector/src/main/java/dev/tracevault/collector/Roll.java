package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.spool.SpoolSegment;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One segment of the spool, on its way into the vault. Each of its inputs becomes a source. */
final class Roll {
    /** Leaves room above each id for connection ids. */
    private static final int ID_SHIFT = 2;

    /** {@code part} tells apart the files that one followed log has in a roll. */
    private record Input(String name, String kind, int part) {}

    /** Whether an earlier try has read the current record, and counted it for its sender. */
    boolean isRereading;

    private final @Nullable IngestCommit commit;
    private final long endMicros;
    private final Set<Long> setAside;
    private final PlausibleTimes times;

    private final SpoolSegment segment;
    private final Map<Input, Source> sources = new LinkedHashMap<>();
    private final Map<Source, Long> sizes = new HashMap<>();

    /** A roll without a commit is a trial run, whose rows are only checked. */
    Roll(SpoolSegment segment, Duration interval, Set<Long> setAside, @Nullable IngestCommit commit) {
        long intervalMicros = interval.toMillis() * 1000;
        this.endMicros = (segment.startMicros() / intervalMicros + 1) * intervalMicros;
        this.setAside = setAside;
        this.segment = segment;
        this.commit = commit;
        this.times = new PlausibleTimes(segment.startMicros());
    }

    /** The id of the roll's first source. */
    static long idOf(SpoolSegment segment) {
        return idOf(segment, 0);
    }

    /** Returns a sink for rows whose times a sender chose. See {@link PlausibleTimes}. */
    RowSink newSink() {
        return times.guard(newUnguardedSink());
    }

    RowSink newUnguardedSink() {
        return commit == null ? CheckedRows::new : commit.transaction().newSink();
    }

    IngestCommit commit() {
        return requireNonNull(commit);
    }

    /** When the roll is due to end. */
    long endMicros() {
        return endMicros;
    }

    /** The places in the segment of the records that are not to be decoded. */
    Set<Long> setAside() {
        return setAside;
    }

    SpoolSegment segment() {
        return segment;
    }

    Source source(String name, String kind) {
        return sources.computeIfAbsent(
                new Input(name, kind, 0), unused -> new Source(idOf(segment, sources.size()), 0));
    }

    /** Returns another source of this name, for the lines of a file from an offset on. */
    Source newPart(String name, String kind, long startOffset) {
        Source part = new Source(idOf(segment, sources.size()), startOffset);
        sources.put(new Input(name, kind, sources.size() + 1), part);
        return part;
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

    void addSourcesToCommit() {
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
            commit().addLive(source, input.name(), input.kind());
        });
    }

    private static long idOf(SpoolSegment segment, int index) {
        return Hashes.mix(Hashes.mix(segment.startMicros()) + Hashes.mix(segment.number()) + index) >>> ID_SHIFT;
    }
}
