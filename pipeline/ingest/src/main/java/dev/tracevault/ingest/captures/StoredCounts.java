package dev.tracevault.ingest.captures;

import dev.tracevault.model.scope.Bounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The counters that stored rows have for one flow or connection. New counts are known up to the stored counts of the
 * same time, and each stored count is used only once.
 */
final class StoredCounts {
    private final NavigableMap<Long, List<Tally>> unusedByStart = new TreeMap<>();
    private final Predicate<Tally> wasCapturing;
    private long longestMicros;

    /**
     * @param stored are used up, and must not be shared
     * @param wasCapturing tells whether a stored capture was running at the time of a new tally
     */
    StoredCounts(List<Tally> stored, Predicate<Tally> wasCapturing) {
        this.wasCapturing = wasCapturing;
        for (Tally tally : stored) {
            unusedByStart
                    .computeIfAbsent(tally.time.first(), start -> new ArrayList<>(1))
                    .add(tally);
            longestMicros = Math.max(longestMicros, tally.time.last() - tally.time.first());
        }
    }

    /**
     * Divides a row's seconds further, where its packets were listed one by one.
     *
     * @param slices the listed packets. They lack some counters, whose counts then go to the second's first slice
     */
    static List<Tally> refine(List<Tally> seconds, List<Tally> slices) {
        if (slices.isEmpty()) {
            return seconds;
        }
        Map<Long, List<Tally>> bySecond = slices.stream()
                .sorted(Comparator.comparingLong(slice -> slice.time.first()))
                .collect(Collectors.groupingBy(Tally::second));
        List<Tally> refined = new ArrayList<>();
        for (Tally second : seconds) {
            List<Tally> parts = bySecond.getOrDefault(second.second(), List.of()).stream()
                    .filter(slice -> second.time.encloses(slice.time))
                    .toList();
            // Two rows of a flow may share a second, if one was written early or the clock stepped back.
            if (parts.isEmpty() || Tally.sum(parts, 0) != second.counts[0]) {
                refined.add(second);
                continue;
            }
            long[] left = second.counts.clone();
            int first = refined.size();
            refined.add(second);
            for (Tally part : parts.subList(1, parts.size())) {
                refined.add(new Tally(second.sourceId, part.time, take(left, part.counts)));
            }
            refined.set(first, new Tally(second.sourceId, parts.get(0).time, left));
        }
        return refined;
    }

    /**
     * Returns what the stored rows lack of a new tally.
     *
     * @param known is told of each stored tally that held packets, and how many by the first counter
     */
    Tally subtractFrom(Tally fresh, ObjLongConsumer<Tally> known) {
        long[] unknown = fresh.counts.clone();
        if (wasCapturing.test(fresh)) {
            Bounds time = fresh.time;
            // New tallies come in time order, so the counts that end first are of least use to the later ones.
            List<Tally> overlapping =
                    unusedByStart.subMap(time.first() - longestMicros, true, time.last(), true).values().stream()
                            .flatMap(List::stream)
                            .filter(stored -> stored.time.overlaps(time))
                            .sorted(Comparator.comparingLong(stored -> stored.time.last()))
                            .toList();
            for (Tally stored : overlapping) {
                long[] held = take(stored.counts, unknown);
                take(unknown, held);
                if (held[0] > 0) {
                    known.accept(stored, held[0]);
                }
            }
        }
        return new Tally(fresh.sourceId, fresh.time, unknown);
    }

    /** Takes from each counter as much as is wanted and as it has, and returns that. */
    private static long[] take(long[] from, long[] wanted) {
        long[] taken = new long[from.length];
        for (int counter = 0; counter < from.length; counter++) {
            taken[counter] = Math.min(from[counter], wanted[counter]);
            from[counter] -= taken[counter];
        }
        return taken;
    }
}
