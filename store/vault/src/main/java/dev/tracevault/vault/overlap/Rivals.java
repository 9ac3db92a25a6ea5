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
 * Observations of one five-tuple that are the same traffic, because each overlaps in time with one from another
 * observer. The observer that saw the most bytes keeps its rows. Each further observer keeps only the rows that overlap
 * no kept row.
 *
 * <p>Two routers that report a long connection every minute form an endless chain of overlaps. So that a new row does
 * not change the outcome for the whole chain, a row is compared only with those from an hour before its own clock hour
 * to an hour after it.
 *
 * @param observations in order of start time
 */
record Rivals(List<Sighting> sightings) {
    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /**
     * How far from a row's start the rows that it is compared with can be, unless some of them last longer than an
     * hour.
     */
    static final long REACH_MICROS = 2 * HOUR_MICROS + Sightings.MIN_MICROS;

    /**
     * Within part of a chain, byte counts are estimates. An observer needs this lead to win, or the winner would change
     * from hour to hour.
     */
    private static final double LEAST_LEAD_IN_A_CHAIN = 1.02;

    /**
     * Two rows are duplicates only if they overlap by this fraction of the shorter one. Less is typical of a failover
     * between routers whose clocks differ.
     */
    private static final double LEAST_OVERLAP = 0.05;

    /**
     * The factor by which a capture's bytes are favoured. Exporters may count link headers too, and so report more
     * bytes for the same packets.
     */
    private static final double HEAD_START_OF_CAPTURES = 1.25;

    /** Receives the decision on each observation, and the time span of the rows that it was compared with. */
    interface Verdicts {
        void accept(Sighting sighting, boolean isDuplicate, Bounds basis);
    }

    /** Groups the observations of one five-tuple. Those that overlap no other observer's are left out. */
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
            // A firewall reports a long connection as one record, which must be compared with every row that it covers.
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
        // Captures come first and so win a tie, because they are exact to the second.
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

    /**
     * Adds an observation to the kept time spans. An observer's observations come in order, and barely overlap the kept
     * spans of other observers.
     */
    private static void cover(NavigableMap<Long, Long> endsByStart, Sighting sighting) {
        Map.Entry<Long, Long> before = endsByStart.floorEntry(sighting.start());
        endsByStart.merge(
                before != null && before.getValue() > sighting.start() ? before.getKey() : sighting.start(),
                sighting.end(),
                Math::max);
    }

    /**
     * Puts an observation in one group with the open ones that it overlaps. Only the one that ends last stays open, to
     * represent them.
     */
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
