package dev.tracevault.vault.overlap;

import dev.tracevault.model.scope.Bounds;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Sightings of one five-tuple that are the same traffic: each overlaps in time with one of another observer. The
 * observer that saw the most bytes keeps its rows. Each further one keeps only rows that overlap none that was kept.
 *
 * <p>Two routers that report a lasting connection every minute form a chain without end. So that new rows do not
 * reopen all of it, each row is decided by the rows from an hour before its own clock hour to an hour after.
 *
 * @param sightings in the order of their starts
 */
record Rivals(List<Sighting> sightings) {
    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /** How far from a row's start the rows that decide it may be, unless some of those last even longer. */
    static final long REACH_MICROS = 2 * HOUR_MICROS + Sightings.MIN_MICROS;

    /** Within part of a chain, bytes are estimates. A smaller lead than this would change sides from hour to hour. */
    private static final double LEAST_LEAD_IN_A_CHAIN = 1.02;

    /** Rows that share less than this part of each only meet at their edges, as at a failover between skewed clocks. */
    private static final double LEAST_OVERLAP = 0.05;

    /** Exporters may count link headers too, so a capture of the same packets can have this much less. */
    private static final double HEAD_START_OF_CAPTURES = 1.25;

    /** Hears what became of a sighting, and the times whose rows decided that. */
    interface Verdicts {
        void accept(Sighting sighting, boolean isDuplicate, Bounds basis);
    }

    /** Groups the sightings of one five-tuple. Those without a rival are left out. */
    static List<Rivals> among(List<Sighting> ofFiveTuple) {
        List<Sighting> sorted = new ArrayList<>(ofFiveTuple);
        sorted.sort(Comparator.comparingLong(Sighting::start));
        int[] parents = IntStream.range(0, sorted.size()).toArray();
        Map<Long, List<Integer>> openByObserver = new HashMap<>();
        for (int place = 0; place < sorted.size(); place++) {
            Sighting next = sorted.get(place);
            for (Map.Entry<Long, List<Integer>> open : openByObserver.entrySet()) {
                if (open.getKey() != next.observer()) {
                    join(place, open.getValue(), sorted, parents);
                }
            }
            openByObserver
                    .computeIfAbsent(next.observer(), unused -> new ArrayList<>())
                    .add(place);
        }
        Map<Integer, List<Sighting>> groups = new HashMap<>();
        for (int place = 0; place < sorted.size(); place++) {
            groups.computeIfAbsent(root(parents, place), unused -> new ArrayList<>())
                    .add(sorted.get(place));
        }
        return groups.values().stream()
                .filter(group -> group.size() > 1)
                .map(Rivals::new)
                .toList();
    }

    Bounds span() {
        return spanOf(sightings);
    }

    void decide(Counting counting, Verdicts verdicts) {
        Bounds whole = span();
        Deque<Sighting> near = new ArrayDeque<>();
        for (int next = 0, entered = 0; next < sightings.size(); ) {
            long hour = Math.floorDiv(sightings.get(next).start(), HOUR_MICROS) * HOUR_MICROS;
            Bounds around = new Bounds(hour - HOUR_MICROS, hour + 2 * HOUR_MICROS - 1);
            for (; entered < sightings.size() && sightings.get(entered).start() <= around.last(); entered++) {
                near.add(sightings.get(entered));
            }
            near.removeIf(sighting -> sighting.end() <= around.first());
            // A firewall's one record of a long connection is weighed against all that it covers.
            Bounds basis = around.with(spanOf(near.stream()
                    .filter(sighting -> sighting.end() - sighting.start() > HOUR_MICROS)
                    .toList()));
            Set<Sighting> duplicates = new HashSet<>();
            if (basis.encloses(whole)) {
                addDuplicates(counting, basis, duplicates);
            } else {
                List<Sighting> within = basis.equals(around)
                        ? List.copyOf(near)
                        : sightings.stream()
                                .filter(sighting -> sighting.span().overlaps(basis))
                                .toList();
                among(within).forEach(part -> part.addDuplicates(counting, basis, duplicates));
            }
            for (; next < sightings.size() && sightings.get(next).start() < hour + HOUR_MICROS; next++) {
                verdicts.accept(sightings.get(next), duplicates.contains(sightings.get(next)), basis);
            }
        }
    }

    private void addDuplicates(Counting counting, Bounds basis, Set<Sighting> duplicates) {
        Map<Long, List<Sighting>> byObserver = new TreeMap<>();
        sightings.forEach(sighting -> byObserver
                .computeIfAbsent(sighting.observer(), unused -> new ArrayList<>())
                .add(sighting));
        List<List<Sighting>> unranked = new ArrayList<>(byObserver.values());
        // Of equals, a capture is kept, as it is exact to the second.
        unranked.sort(Comparator.comparing(rows -> !rows.get(0).isCaptured()));
        boolean isPartOfAChain = span().first() <= basis.first() || span().last() >= basis.last();
        NavigableMap<Long, Long> keptEndsByStart = new TreeMap<>();
        while (!unranked.isEmpty()) {
            List<Sighting> kept = new ArrayList<>();
            for (Sighting sighting :
                    unranked.remove(best(unranked, counting, basis, isPartOfAChain ? LEAST_LEAD_IN_A_CHAIN : 1))) {
                (isCovered(sighting, keptEndsByStart) ? duplicates : kept).add(sighting);
            }
            kept.forEach(sighting -> cover(keptEndsByStart, sighting));
        }
    }

    private static int best(List<List<Sighting>> observers, Counting counting, Bounds basis, double leastLead) {
        int best = 0;
        double mostBytes = -1;
        for (int place = 0; place < observers.size(); place++) {
            List<Sighting> rows = observers.get(place);
            double bytes = 0;
            for (Sighting sighting : rows) {
                bytes += sighting.bytesIn(basis);
            }
            bytes *= counting == Counting.CAPTURES_FIRST && rows.get(0).isCaptured() ? HEAD_START_OF_CAPTURES : 1;
            if (bytes > mostBytes * leastLead) {
                best = place;
                mostBytes = bytes;
            }
        }
        return best;
    }

    private static boolean isCovered(Sighting sighting, NavigableMap<Long, Long> endsByStart) {
        long first = Objects.requireNonNullElse(endsByStart.floorKey(sighting.start()), sighting.start());
        for (Map.Entry<Long, Long> kept :
                endsByStart.subMap(first, sighting.end()).entrySet()) {
            long overlap = Math.min(kept.getValue(), sighting.end()) - Math.max(kept.getKey(), sighting.start());
            if (overlap
                    >= LEAST_OVERLAP * Math.min(kept.getValue() - kept.getKey(), sighting.end() - sighting.start())) {
                return true;
            }
        }
        return false;
    }

    /** An observer's sightings come in order, and at most touch another's that was kept. */
    private static void cover(NavigableMap<Long, Long> endsByStart, Sighting sighting) {
        Map.Entry<Long, Long> before = endsByStart.floorEntry(sighting.start());
        endsByStart.merge(
                before != null && before.getValue() > sighting.start() ? before.getKey() : sighting.start(),
                sighting.end(),
                Math::max);
    }

    /** Joins a sighting to the open ones that it overlaps. The one that ends last then stands for them all. */
    private static void join(int place, List<Integer> open, List<Sighting> sorted, int[] parents) {
        int longest = -1;
        for (int other : open) {
            if (sorted.get(other).end() > sorted.get(place).start()) {
                parents[root(parents, place)] = root(parents, other);
                longest = longest < 0
                                || sorted.get(other).end() > sorted.get(longest).end()
                        ? other
                        : longest;
            }
        }
        open.clear();
        if (longest >= 0) {
            open.add(longest);
        }
    }

    private static int root(int[] parents, int place) {
        int root = place;
        while (parents[root] != root) {
            parents[root] = parents[parents[root]];
            root = parents[root];
        }
        return root;
    }

    private static Bounds spanOf(Collection<Sighting> sightings) {
        Bounds span = Bounds.NONE;
        for (Sighting sighting : sightings) {
            span = span.with(sighting.span());
        }
        return span;
    }
}
