package dev.tracevault.federation.routing;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The keys that start with the same {@code depth} bits. Two zones are either disjoint, or one contains the other. */
public record Zone(long first, int depth) {
    static final Zone WHOLE = new Zone(0, 0);

    public Zone {
        if (depth < 0
                || depth > KeyRange.KEY_BITS
                || first < 0
                || first >= KeyRange.KEYS
                || first % (KeyRange.KEYS >> depth) != 0) {
            throw new IllegalArgumentException("not a zone");
        }
    }

    static Zone around(long key, int depth) {
        return new Zone(key & -(KeyRange.KEYS >> depth), depth);
    }

    /** Sorts the zones, drops those that another contains, and joins sibling halves. */
    static List<Zone> merged(Stream<Zone> zones) {
        Deque<Zone> kept = new ArrayDeque<>();
        for (Zone zone : zones.sorted(Comparator.comparingLong(Zone::first).thenComparingInt(Zone::depth))
                .toList()) {
            if (kept.isEmpty() || !kept.getLast().holds(zone.first)) {
                Zone grown = zone;
                while (!kept.isEmpty() && kept.getLast().isSiblingOf(grown)) {
                    grown = around(kept.removeLast().first, grown.depth - 1);
                }
                kept.add(grown);
            }
        }
        return List.copyOf(kept);
    }

    long size() {
        return KeyRange.KEYS >> depth;
    }

    KeyRange keys() {
        return new KeyRange(first, first + size() - 1);
    }

    boolean holds(long key) {
        return key >= first && key - first < size();
    }

    boolean overlaps(Zone other) {
        return holds(other.first) || other.holds(first);
    }

    boolean isSiblingOf(Zone other) {
        return depth == other.depth && (first ^ other.first) == size();
    }

    List<Zone> halves() {
        return List.of(new Zone(first, depth + 1), new Zone(first + size() / 2, depth + 1));
    }

    /** Returns the parts of this zone that lie outside the others. */
    Stream<Zone> without(List<Zone> others) {
        List<Zone> overlapping = others.stream().filter(this::overlaps).toList();
        if (overlapping.isEmpty()) {
            return Stream.of(this);
        }
        return overlapping.stream().anyMatch(other -> other.depth <= depth)
                ? Stream.empty()
                : halves().stream().flatMap(half -> half.without(overlapping));
    }
}
