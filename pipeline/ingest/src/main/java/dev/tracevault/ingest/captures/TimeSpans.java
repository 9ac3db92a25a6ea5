package dev.tracevault.ingest.captures;

import dev.tracevault.model.scope.Bounds;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A set of times, made of spans that may overlap. */
final class TimeSpans {
    /** The last microsecond of each span by its first, after joining those that overlap. */
    private final NavigableMap<Long, Long> ends = new TreeMap<>();

    TimeSpans(Stream<Bounds> spans) {
        spans.filter(span -> !span.isEmpty())
                .sorted(Comparator.comparingLong(Bounds::first))
                .forEachOrdered(span -> {
                    Map.Entry<Long, Long> last = ends.lastEntry();
                    boolean joins = last != null && last.getValue() >= span.first();
                    ends.merge(joins ? ends.lastKey() : span.first(), span.last(), Math::max);
                });
    }

    boolean contains(long micros) {
        return overlaps(new Bounds(micros, micros));
    }

    boolean overlaps(Bounds span) {
        Map.Entry<Long, Long> before = ends.floorEntry(span.last());
        return before != null && before.getValue() >= span.first();
    }

    boolean encloses(Bounds span) {
        Map.Entry<Long, Long> before = ends.floorEntry(span.first());
        return before != null && before.getValue() >= span.last();
    }

    TimeSpans with(TimeSpans other) {
        return new TimeSpans(Stream.concat(spans(), other.spans()));
    }

    /** The parts of a span that are in this set. */
    Stream<Bounds> within(Bounds span) {
        Long start = ends.floorKey(span.first());
        return ends.subMap(start == null ? span.first() : start, true, span.last(), true).entrySet().stream()
                .map(entry -> new Bounds(entry.getKey(), entry.getValue()).within(span))
                .filter(part -> !part.isEmpty());
    }

    /** From the earliest time to the latest. */
    Bounds extent() {
        return ends.isEmpty()
                ? Bounds.NONE
                : new Bounds(ends.firstKey(), ends.lastEntry().getValue());
    }

    TimeSpans widened(long marginMicros) {
        return new TimeSpans(spans().map(span -> span.widened(marginMicros)));
    }

    private Stream<Bounds> spans() {
        return ends.entrySet().stream().map(entry -> new Bounds(entry.getKey(), entry.getValue()));
    }
}
