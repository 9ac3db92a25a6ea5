package dev.tracevault.ingest.known;

import static java.util.Objects.requireNonNull;

import dev.tracevault.model.scope.Bounds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What to add to stored times, so that a record has one time in all the sources that hold it. A shift belongs to one
 * sender under one {@link SourceClock}, and may change, as at the end of summer time.
 */
final class ClockShifts {

    record Sender(String clock, int hash) {}

    private static final class Steps {
        final NavigableMap<Long, Long> shiftsFrom = new TreeMap<>();
        long latestMicros;
    }

    private final Map<Sender, Steps> bySender = new HashMap<>();
    private final Set<Long> distinct = new TreeSet<>(Set.of(0L));

    /** Takes a record whose shift is known. A sender's must come in order; the others take that of the nearest. */
    void add(Sender sender, long micros, long shiftMicros) {
        Steps steps = bySender.computeIfAbsent(sender, unused -> new Steps());
        Map.Entry<Long, Long> latest = steps.shiftsFrom.lastEntry();
        if (latest == null) {
            steps.shiftsFrom.put(Long.MIN_VALUE, shiftMicros);
        } else if (latest.getValue() != shiftMicros) {
            steps.shiftsFrom.put(micros - (micros - steps.latestMicros) / 2, shiftMicros);
        }
        steps.latestMicros = micros;
        distinct.add(shiftMicros);
    }

    boolean shiftsAny() {
        return distinct.size() > 1;
    }

    long of(Sender sender, long micros) {
        Steps steps = bySender.get(sender);
        return steps == null
                ? 0
                : requireNonNull(steps.shiftsFrom.floorEntry(micros)).getValue();
    }

    /** The times to which these stored times may be shifted. */
    List<Bounds> shifted(Bounds stored) {
        return Bounds.union(distinct.stream().map(stored::shifted));
    }

    /** The stored times that may be shifted to these. */
    List<Bounds> stored(Bounds shifted) {
        return Bounds.union(distinct.stream().map(shift -> shifted.shifted(-shift)));
    }
}
