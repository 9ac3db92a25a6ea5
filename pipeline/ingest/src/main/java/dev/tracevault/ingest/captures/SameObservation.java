package dev.tracevault.ingest.captures;

import dev.tracevault.ingest.captures.ConversationGroup.FlowRows;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Flows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Decides which stored {@linkplain CaptureSource#stream streams} are the same observation as the new captures. Another
 * interface sees the same flows in the same seconds, but not in the same microseconds. So each flow that both sides have
 * gives evidence by the exact times of its first and last packets.
 */
final class SameObservation {
    /** A large overlap is judged by a sample of at least this many flows. */
    private static final int ENOUGH_FLOWS = 1000;

    private static final class Evidence {
        /** Flows that have a packet at the same microsecond on both sides. */
        long agreeing;

        /** As {@link #agreeing}, but one capture ends in that microsecond and the other starts. */
        long touching;

        /** Flows of which each side has a packet that the other lacks, although it was running. */
        long conflicting;

        /** Flows that could have shown a common microsecond and did not, or that have more packets than are stored. */
        long doubtful;

        /** Flows whose new packets all lie within stored rows, so that only their counts can be compared. */
        long fitting;
    }

    private final Comparison comparison;
    private final Map<String, Evidence> byStream = new HashMap<>();

    /** The streams that left packets to a source which is now read again. */
    private final Set<String> relyingStreams;

    private Set<String> provenStreams = Set.of();
    private Set<String> sameStreams = Set.of();

    /** Whether two packets of a flow can have the same time, in which case a capture may be cut between them. */
    private boolean clockTies;

    private SameObservation(Comparison comparison) {
        this.comparison = comparison;
        this.clockTies = comparison.continuesAFile();
        this.relyingStreams = comparison
                .storedSources()
                .filter(comparison::reliesOnNew)
                .map(CaptureSource::stream)
                .collect(Collectors.toSet());
    }

    static SameObservation of(Comparison comparison, Supplier<ConversationGroup> newGroup) {
        SameObservation observation = new SameObservation(comparison);
        new RowJoin(comparison)
                .runUntil(
                        observation::hasEnough,
                        ConversationGroup.flowsIn(comparison),
                        newGroup,
                        groups -> groups.forEach(observation::weigh));
        Set<String> proven = observation.byStream.keySet().stream()
                .filter(observation::isProven)
                .collect(Collectors.toSet());
        observation.provenStreams = comparison.withLinkedStreams(proven);
        proven.addAll(observation.relyingStreams);
        observation.sameStreams = comparison.withLinkedStreams(proven);
        return observation;
    }

    private void weigh(ConversationGroup conversation) {
        clockTies |= conversation.slices().stream().anyMatch(ConversationGroup.Slice::hasTies);
        for (FlowRows flows : conversation.sharedDirections()) {
            flows.stored().stream()
                    .collect(Collectors.groupingBy(row -> comparison.streamOf(row.sourceId())))
                    .forEach((stream, rows) -> weigh(flows, stream, rows));
        }
    }

    /** Whether the flows of a stored source hold the packets that it shares with the new captures. */
    boolean holdsPackets(long sourceId) {
        String stream = comparison.streamOf(sourceId);
        return provenStreams.contains(stream) && !relyingStreams.contains(stream);
    }

    boolean isSame(long sourceId) {
        return sameStreams.contains(comparison.streamOf(sourceId));
    }

    /** For a comparison without the packets of edge seconds, in which flows may show no common microsecond. */
    boolean mayBeSame(long sourceId) {
        Evidence evidence = byStream.get(comparison.streamOf(sourceId));
        return evidence != null && (evidence.conflicting == 0 || isSame(sourceId));
    }

    /** False also for a source that has no flow in common with the new captures. */
    boolean isDifferent(long sourceId) {
        return byStream.containsKey(comparison.streamOf(sourceId)) && !isSame(sourceId);
    }

    /** When the stored captures that are the same observation were running. */
    TimeSpans spans() {
        return new TimeSpans(
                comparison.storedSources().filter(source -> isSame(source.id())).map(CaptureSource::span));
    }

    private boolean hasEnough() {
        return comparison
                .storedSources()
                .filter(source -> comparison.window.overlaps(source.span()))
                .allMatch(source -> {
                    Evidence evidence = byStream.get(source.stream());
                    return evidence != null && evidence.agreeing + evidence.conflicting >= ENOUGH_FLOWS;
                });
    }

    private boolean isProven(String stream) {
        Evidence evidence = byStream.get(stream);
        return evidence != null
                && (evidence.agreeing + (clockTies ? 0 : evidence.touching) > evidence.conflicting
                        || (evidence.fitting > 0 && evidence.touching + evidence.conflicting + evidence.doubtful == 0));
    }

    private void weigh(FlowRows flows, String stream, List<LoadedRow> stored) {
        TimeSpans running = comparison.spansOf(stream);
        TimeSpans newRows = new TimeSpans(flows.fresh().stream().map(LoadedRow::span));
        TimeSpans storedRows = new TimeSpans(flows.stored().stream().map(LoadedRow::span));
        Set<Long> newTimes = new HashSet<>();
        Stream.concat(
                        flows.fresh().stream().map(LoadedRow::span),
                        flows.slices().stream().map(ConversationGroup.Slice::time))
                .flatMapToLong(SameObservation::ends)
                .forEach(newTimes::add);
        List<Long> comparable = stored.stream()
                .flatMapToLong(row -> ends(row.span()))
                .filter(comparison.newSpans::contains)
                .boxed()
                .toList();
        if (comparable.isEmpty() && stored.stream().noneMatch(row -> newRows.overlaps(row.span()))) {
            return;
        }

        Evidence evidence = byStream.computeIfAbsent(stream, unused -> new Evidence());
        List<Long> common = comparable.stream().filter(newTimes::contains).toList();
        boolean storedHasMore = comparable.stream().anyMatch(micros -> !newRows.contains(micros));
        boolean newHasMore =
                newTimes.stream().anyMatch(micros -> running.contains(micros) && !storedRows.contains(micros));
        if ((storedHasMore && newHasMore) || differInBytesAlone(flows.fresh(), stored)) {
            evidence.conflicting++;
        } else if (common.stream().anyMatch(micros -> isInsideOverlap(micros, running))) {
            evidence.agreeing++;
        } else if (!common.isEmpty()) {
            evidence.touching++;
        } else if (comparable.isEmpty() && fits(flows.fresh(), stored)) {
            evidence.fitting++;
        } else {
            evidence.doubtful++;
        }
    }

    /** Whether both sides were running for longer than this microsecond. */
    private boolean isInsideOverlap(long micros, TimeSpans running) {
        return LongStream.of(micros - 1, micros + 1)
                .anyMatch(near -> running.contains(near) && comparison.newSpans.contains(near));
    }

    private static boolean differInBytesAlone(List<LoadedRow> fresh, List<LoadedRow> stored) {
        Map<Bounds, LoadedRow> bySpan =
                stored.stream().collect(Collectors.toMap(LoadedRow::span, row -> row, (first, second) -> first));
        return fresh.stream().anyMatch(row -> {
            LoadedRow twin = bySpan.get(row.span());
            return twin != null
                    && twin.number(Flows.PACKETS) == row.number(Flows.PACKETS)
                    && twin.number(Flows.BYTES) != row.number(Flows.BYTES);
        });
    }

    private static boolean fits(List<LoadedRow> fresh, List<LoadedRow> stored) {
        StoredCounts counts = new StoredCounts(KnownFlows.talliesOf(stored), tally -> true);
        return KnownFlows.talliesOf(fresh).stream()
                .map(tally -> counts.subtractFrom(tally, (holder, packets) -> {}))
                .allMatch(unknown -> LongStream.of(unknown.counts).sum() == 0);
    }

    private static LongStream ends(Bounds span) {
        return LongStream.of(span.first(), span.last());
    }
}
