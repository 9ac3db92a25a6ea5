package dev.tracevault.ingest.known;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.scope.Bounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Knows which sources are parts of one stream: the parts of a file that grew, or a collector's rolls of one input. No
 * record is in two such parts, so identical records in them are separate events.
 */
final class Streams {
    private final Map<Long, Long> firstPartById = new HashMap<>();
    private final Map<Long, Bounds> timesByFirstPart = new HashMap<>();
    private final Map<List<?>, Long> originsOfReceived = new HashMap<>();
    private final boolean spansSensors;

    /** @param spansSensors whether sources of different sensors can have the same record */
    Streams(Collection<SourceSpan> sources, boolean spansSensors) {
        this.spansSensors = spansSensors;
        Map<Long, List<SourceSpan>> byEndOffset = new HashMap<>();
        for (SourceSpan source : sources.stream()
                .sorted(Comparator.comparingLong(SourceSpan::startOffset).thenComparingLong(SourceSpan::endOffset))
                .toList()) {
            firstPartById.put(
                    source.id(),
                    byEndOffset.getOrDefault(source.startOffset(), List.of()).stream()
                            .filter(earlier -> mayContinue(source, earlier))
                            .min(Comparator.comparingLong(earlier -> Math.abs(
                                    source.times().first() - earlier.times().last())))
                            .map(earlier -> requireNonNull(firstPartById.get(earlier.id())))
                            .orElse(source.id()));
            long firstPart = requireNonNull(firstPartById.get(source.id()));
            // Sources are only read near the compared times, so a stream whose start is missing began long before.
            boolean lacksStart = firstPart == source.id() && source.startOffset() > 0;
            timesByFirstPart.merge(
                    firstPart,
                    lacksStart ? new Bounds(Long.MIN_VALUE, source.times().last()) : source.times(),
                    Bounds::with);
            if (source.endOffset() > 0) {
                byEndOffset
                        .computeIfAbsent(source.endOffset(), unused -> new ArrayList<>())
                        .add(source);
            }
        }
    }

    /** The times that the source's file covers, with its earlier and later parts. */
    Bounds timesOf(SourceSpan source) {
        return requireNonNull(timesByFirstPart.get(firstPartById.get(source.id())));
    }

    /** A number that two sources have in common only if no record is in both. A collector's rolls of one input do. */
    long originOf(SourceSpan source) {
        if (source.isReceived()) {
            return originsOfReceived.computeIfAbsent(Arrays.asList(source.kind(), source.sensor()), any -> source.id());
        }
        return source.isFollowed() ? requireNonNull(firstPartById.get(source.id())) : source.id();
    }

    /** Whether one record can be in both. */
    boolean mayShareRecords(SourceSpan one, SourceSpan other) {
        boolean isOneSensor = Objects.equals(one.sensor(), other.sensor());
        if (one.id() == other.id() || !(isOneSensor || spansSensors)) {
            return false;
        }
        if (one.isReceived() && other.isReceived()) {
            return one.kind().equals(other.kind()) && !isOneSensor;
        }
        return (one.startOffset() < other.endOffset() && other.startOffset() < one.endOffset())
                || !Objects.equals(firstPartById.get(one.id()), firstPartById.get(other.id()));
    }

    /** A file may have been renamed before it was ingested again, but a followed log keeps its name. */
    private static boolean mayContinue(SourceSpan source, SourceSpan earlier) {
        return source.kind().equals(earlier.kind())
                && (!source.isFollowed() || source.name().equals(earlier.name()));
    }
}
