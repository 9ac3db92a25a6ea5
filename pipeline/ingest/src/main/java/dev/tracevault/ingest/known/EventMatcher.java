package dev.tracevault.ingest.known;

import static java.util.Comparator.comparing;

import dev.tracevault.ingest.known.Sighting.Role;
import dev.tracevault.logs.format.StoredEvent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/**
 * Sorts the sightings of one group into events. Each stored row is an event. The other sources then take turns: each of
 * a source's rows joins an event that the source has not reported yet, or else is a new event. So an event that one
 * source has three times and another five times happened five times.
 */
final class EventMatcher {
    /** How many rows on each side of a line are searched for another line about its event. */
    private static final int MAX_NEIGHBOURS = 256;

    private static final long TWO_SECONDS_MICROS = 2_000_000;

    /** Identical events, and who has reported them. The first sighting is the one whose rows are stored. */
    private static final class Events {
        final List<Sighting> sightings;
        long count;

        Events(List<Sighting> sightings, long count) {
            this.sightings = new ArrayList<>(sightings);
            this.count = count;
        }
    }

    private record Entry(Sighting sighting, Events events) {}

    /** Entries in order of time, under a key. */
    private static final class Index {
        private final Map<Object, NavigableMap<Long, List<Entry>>> byKey = new HashMap<>();

        void add(Object key, Entry entry) {
            byKey.computeIfAbsent(key, unused -> new TreeMap<>())
                    .computeIfAbsent(entry.sighting().micros, unused -> new ArrayList<>(1))
                    .add(entry);
        }

        NavigableMap<Long, List<Entry>> between(Object key, long firstMicros, long lastMicros) {
            NavigableMap<Long, List<Entry>> entries = byKey.get(key);
            return entries == null
                    ? Collections.emptyNavigableMap()
                    : entries.subMap(firstMicros, true, lastMicros, true);
        }
    }

    private final BiPredicate<SourceSpan, SourceSpan> mayShareRecords;
    private final long reachMicros;
    private final Index byContent = new Index();
    private final Index summariesByContent = new Index();
    private final Index byProcess = new Index();
    private final Index byPartiality = new Index();

    /** The current source's entries. It cannot match its own, so they are indexed after its turn. */
    private final List<Entry> unindexed = new ArrayList<>();

    EventMatcher(BiPredicate<SourceSpan, SourceSpan> mayShareRecords, long reachMicros) {
        this.mayShareRecords = mayShareRecords;
        this.reachMicros = reachMicros;
    }

    void match(Collection<Sighting> group) {
        Map<SourceSpan, List<Sighting>> known = new LinkedHashMap<>();
        Map<SourceSpan, List<Sighting>> undecided = new LinkedHashMap<>();
        for (Sighting sighting : group.stream()
                // Of sources that arrive together, one that knows its times holds the events.
                .sorted(comparing((Sighting one) ->
                                one.role == Role.UNDECIDED && one.source.clock().isGuessed())
                        .thenComparingLong(one -> one.sourceTimes.first())
                        .thenComparingLong(one -> one.source.id())
                        .thenComparingLong(one -> one.micros))
                .toList()) {
            if (sighting.role == Role.STORED) {
                addEvents(sighting);
            } else {
                (sighting.role == Role.KNOWN ? known : undecided)
                        .computeIfAbsent(sighting.source, unused -> new ArrayList<>())
                        .add(sighting);
            }
        }
        known.values().forEach(this::takeTurn);
        undecided.values().forEach(this::takeTurn);
    }

    private void takeTurn(List<Sighting> inOrder) {
        unindexed.forEach(this::index);
        unindexed.clear();
        for (Likeness likeness : Likeness.values()) {
            for (int turn = 0; turn < inOrder.size(); turn++) {
                // A summary stands for the last lines before it, so those go first.
                Sighting sighting = inOrder.get(likeness == Likeness.SUMMARY ? inOrder.size() - 1 - turn : turn);
                if (sighting.unmatched > 0 && (reachMicros > 0 || likeness == Likeness.SAME_TIME)) {
                    search(sighting, likeness);
                }
            }
        }
        for (Sighting sighting : inOrder) {
            if (sighting.role == Role.UNDECIDED && sighting.unmatched > 0) {
                addEvents(sighting);
            }
        }
    }

    private void search(Sighting sighting, Likeness likeness) {
        Object content = sighting.event.content();
        long micros = sighting.micros;
        switch (likeness) {
            case SAME_TIME -> join(sighting, likeness, byContent.between(content, micros, micros), Integer.MAX_VALUE);
            case SAME_MOMENT, NEXT_SECOND ->
                join(
                        sighting,
                        likeness,
                        byContent.between(content, micros - TWO_SECONDS_MICROS, micros + TWO_SECONDS_MICROS),
                        Integer.MAX_VALUE);
            case SUMMARY -> {
                join(
                        sighting,
                        likeness,
                        summariesByContent.between(content, micros - TWO_SECONDS_MICROS, micros + reachMicros),
                        MAX_NEIGHBOURS);
                if (sighting.event.isSummary()) {
                    join(
                            sighting,
                            likeness,
                            byContent
                                    .between(content, micros - reachMicros, micros + TWO_SECONDS_MICROS)
                                    .descendingMap(),
                            Integer.MAX_VALUE);
                }
            }
            case SAME_PROCESS -> joinNeighbours(sighting, likeness, byProcess, sighting.event.process());
            case CUT_APART -> {
                if (sighting.event.isPartial()) {
                    joinNeighbours(sighting, likeness, byPartiality, false);
                }
                joinNeighbours(sighting, likeness, byPartiality, true);
            }
        }
    }

    private void joinNeighbours(Sighting sighting, Likeness likeness, Index index, Object key) {
        long micros = sighting.micros;
        join(
                sighting,
                likeness,
                index.between(key, micros - reachMicros, micros).descendingMap(),
                MAX_NEIGHBOURS);
        join(sighting, likeness, index.between(key, micros + 1, micros + reachMicros), MAX_NEIGHBOURS);
    }

    private void join(Sighting sighting, Likeness likeness, Map<Long, List<Entry>> candidates, int maxSearched) {
        int searched = 0;
        for (List<Entry> entries : candidates.values()) {
            for (Entry entry : entries) {
                if (sighting.unmatched == 0 || searched++ == maxSearched) {
                    return;
                }
                if (hasRoom(entry.events(), sighting, likeness) && likeness.holds(sighting, entry.sighting())) {
                    join(sighting, entry.events());
                }
            }
        }
    }

    /** An event is reported once by each stream, and has one line that is not partial. */
    private boolean hasRoom(Events events, Sighting sighting, Likeness likeness) {
        boolean isBestLine = likeness.compareTo(Likeness.SUMMARY) > 0 && !sighting.event.isPartial();
        for (Sighting other : events.sightings) {
            if (!mayShareRecords.test(sighting.source, other.source) || (isBestLine && !other.event.isPartial())) {
                return false;
            }
        }
        return true;
    }

    private void join(Sighting sighting, Events events) {
        long count = Math.min(sighting.unmatched, events.count);
        Events shared = events;
        if (count < events.count) {
            events.count -= count;
            shared = new Events(events.sightings, count);
            for (Sighting earlier : shared.sightings) {
                unindexed.add(new Entry(earlier, shared));
            }
        }
        shared.sightings.add(sighting);
        unindexed.add(new Entry(sighting, shared));
        sighting.unmatched -= count;
        sighting.holder = shared.sightings.get(0);
    }

    private void addEvents(Sighting sighting) {
        unindexed.add(new Entry(sighting, new Events(List.of(sighting), sighting.unmatched)));
    }

    private void index(Entry entry) {
        StoredEvent event = entry.sighting().event;
        byContent.add(event.content(), entry);
        if (reachMicros > 0) {
            byPartiality.add(event.isPartial(), entry);
        }
        if (event.isSummary()) {
            summariesByContent.add(event.content(), entry);
        }
        if (!event.process().isEmpty()) {
            byProcess.add(event.process(), entry);
        }
    }
}
