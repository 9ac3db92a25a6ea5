package dev.tracevault.ingest.known;

import dev.tracevault.model.scope.Bounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the times at which a source may have events that another source has too. */
final class SharedTimes {
    private SharedTimes() {}

    /**
     * Returns those times in order, without overlaps.
     *
     * @param timesBySource when each source has rows
     * @param undecidedIds the sources of interest; what only others share is left out
     */
    static List<Bounds> of(
            Map<SourceSpan, Bounds> timesBySource, Set<Long> undecidedIds, Streams streams, long reachMicros) {
        List<Map.Entry<SourceSpan, Bounds>> openUndecided = new ArrayList<>();
        List<Map.Entry<SourceSpan, Bounds>> openOthers = new ArrayList<>();
        List<Bounds> shared = new ArrayList<>();
        for (Map.Entry<SourceSpan, Bounds> next : timesBySource.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> entry.getValue().first()))
                .toList()) {
            Bounds reach = next.getValue().widened(reachMicros);
            boolean isUndecided = undecidedIds.contains(next.getKey().id());
            Bounds times = Bounds.NONE;
            for (List<Map.Entry<SourceSpan, Bounds>> open :
                    isUndecided ? List.of(openUndecided, openOthers) : List.of(openUndecided)) {
                open.removeIf(earlier -> earlier.getValue().last() < reach.first());
                for (Map.Entry<SourceSpan, Bounds> earlier : open) {
                    if (streams.mayShareRecords(next.getKey(), earlier.getKey())) {
                        times = times.with(reach.within(earlier.getValue().widened(reachMicros)));
                    }
                }
            }
            shared.add(times);
            (isUndecided ? openUndecided : openOthers).add(next);
        }
        return Bounds.union(shared.stream());
    }
}
