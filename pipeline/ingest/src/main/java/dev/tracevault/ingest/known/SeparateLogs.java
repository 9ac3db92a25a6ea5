package dev.tracevault.ingest.known;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells the logs of two sites or servers from two copies of one. A monitor or a crawler makes the same request of each in
 * the same second, so a few identical lines prove nothing; copies agree on nearly all that they have of the same time.
 */
final class SeparateLogs {
    private static final double LEAST_AGREEMENT = 0.75;

    private record Pair(long lowerId, long higherId) {
        static Pair of(SourceSpan one, SourceSpan other) {
            return new Pair(Math.min(one.id(), other.id()), Math.max(one.id(), other.id()));
        }
    }

    private final Map<Long, List<Sighting>> bySource = new HashMap<>();
    private final Map<Pair, Long> sharedRows = new HashMap<>();
    private final Map<Pair, Boolean> decided = new HashMap<>();

    /** Takes the sightings of a stretch of time, in groups with equal content. Times with fractions never agree by chance. */
    SeparateLogs(Collection<List<Sighting>> groups) {
        for (List<Sighting> group : groups) {
            Map<Long, List<Sighting>> bySecond = new HashMap<>();
            for (Sighting sighting : group) {
                if (!sighting.isPrecise()) {
                    bySource.computeIfAbsent(sighting.source.id(), unused -> new ArrayList<>())
                            .add(sighting);
                    List<Sighting> alike = bySecond.computeIfAbsent(sighting.micros, unused -> new ArrayList<>(2));
                    alike.forEach(other -> sharedRows.merge(
                            Pair.of(sighting.source, other.source),
                            (long) Math.min(sighting.places.size(), other.places.size()),
                            Long::sum));
                    alike.add(sighting);
                }
            }
        }
    }

    boolean areSeparate(SourceSpan one, SourceSpan other) {
        Pair pair = Pair.of(one, other);
        Long shared = sharedRows.get(pair);
        return shared != null
                && decided.computeIfAbsent(
                        pair,
                        unused -> shared < LEAST_AGREEMENT * Math.min(rowsDuring(one, other), rowsDuring(other, one)));
    }

    private long rowsDuring(SourceSpan source, SourceSpan other) {
        return bySource.getOrDefault(source.id(), List.of()).stream()
                .filter(sighting -> other.times().contains(sighting.micros))
                .mapToLong(sighting -> sighting.places.size())
                .sum();
    }
}
