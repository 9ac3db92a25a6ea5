package dev.tracevault.ingest.known;

import dev.tracevault.model.scope.Bounds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Where sources with different clocks could have the same records, at whatever times each stored them.
 *
 * @param windows stored times, in order
 */
record ClockOverlap(Set<SourceSpan> sources, List<Bounds> windows) {

    /** Offsets are recorded in whole minutes, and each of two sources may have one. */
    static final long MARGIN_MICROS = TimeUnit.MINUTES.toMicros(2);

    /** Looks only at the pairs of sources of which one has a chosen id. */
    static ClockOverlap of(EventKey key, Collection<SourceSpan> all, Set<Long> chosenIds, Streams streams) {
        Set<SourceSpan> sources = new HashSet<>();
        List<Bounds> windows = new ArrayList<>();
        for (SourceSpan one : all) {
            if (key.senderTimes().isPresent() && chosenIds.contains(one.id())) {
                for (SourceSpan other : all) {
                    if (one.clock().differsFrom(other.clock()) && streams.mayShareRecords(one, other)) {
                        List<Bounds> ofPair =
                                windowsOf(one, other, key.senderTimes().get().maxZoneMicros());
                        if (windows.addAll(ofPair)) {
                            sources.addAll(List.of(one, other));
                        }
                    }
                }
            }
        }
        return new ClockOverlap(sources, Bounds.union(windows.stream()));
    }

    private static List<Bounds> windowsOf(SourceSpan one, SourceSpan other, long maxZoneMicros) {
        long reachMicros = maxZoneMicros + MARGIN_MICROS;
        List<Bounds> windows = new ArrayList<>();
        for (long ofOne : one.clock().offsetsMicros()) {
            for (long ofOther : other.clock().offsetsMicros()) {
                Bounds inOne = other.times()
                        .shifted(ofOther - ofOne)
                        .widened(reachMicros)
                        .within(one.times());
                if (!inOne.isEmpty() && (maxZoneMicros > 0 || ofOne != 0 || ofOther != 0)) {
                    windows.add(inOne);
                    windows.add(
                            inOne.shifted(ofOne - ofOther).widened(reachMicros).within(other.times()));
                }
            }
        }
        return windows;
    }
}
