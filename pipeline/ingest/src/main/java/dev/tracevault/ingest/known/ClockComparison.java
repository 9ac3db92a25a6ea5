package dev.tracevault.ingest.known;

import dev.tracevault.logs.format.StoredEvent;
import dev.tracevault.model.Column;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.vault.scan.Row;
import dev.tracevault.vault.scan.Vectors;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Finds the {@link ClockShifts} between sources, from the records that they share. Whatever zone a line was read in, its
 * claimed time keeps its place within the quarter hour, so copies are sought there.
 */
final class ClockComparison {

    /** Two logs may give the same line times that are a second apart. */
    private static final long SKEW_SECONDS = 1;

    private static final long STEP_SECONDS = TimeUnit.MICROSECONDS.toSeconds(SenderTimes.ZONE_STEP_MICROS);

    /** Without a process id, lines may agree by chance, but not in this many different minutes in a row. */
    private static final int AGREEING_MINUTES = 3;

    /** No zone is further from UTC. A greater shift could be a daily job's, across a change to summer time. */
    private static final long MAX_UNSURE_SHIFT_MICROS = TimeUnit.HOURS.toMicros(14);

    /** A sampled row. Copies have the same hash, so either all of them are sampled or none. */
    private record Sample(
            SourceSpan source,
            ClockShifts.Sender sender,
            long micros,
            long claimedMicros,
            StoredEvent event,
            long hash) {}

    private record Phase(long hash, long second) {}

    /** What a sample's copy under another clock says of its shift. */
    private record Clue(Sample sample, Sample copy, long apartMicros, long shiftMicros, boolean isSure) {}

    private final EventKey key;
    private final SenderTimes times;
    private final Streams streams;
    private final OverlapAdvice advice;
    private final ClockShifts shifts = new ClockShifts();
    private final List<Sample> samples = new ArrayList<>();
    private final Map<Phase, List<Sample>> byPhase = new HashMap<>();

    /** A row is sampled if its hash ends in this many zero bits. */
    private int sampledBits;

    ClockComparison(EventKey key, Streams streams, OverlapAdvice advice) {
        this.advice = advice;
        this.key = key;
        this.times = key.senderTimes().orElseThrow();
        this.streams = streams;
    }

    /** Each clock is shifted to those whose names come before its own. */
    ClockShifts compare(SourceRows rows, List<Bounds> windows, long maxSamples) {
        Set<Integer> shared = sendersWithSeveralClocks(rows, windows);
        if (shared.isEmpty()) {
            return shifts;
        }
        List<Column> columns = key.columnsWith(Table.TS, times.claimed());
        windows.forEach(window -> rows.forEach(window, columns, row -> sample(row, shared, maxSamples)));
        samples.forEach(sample -> byPhase.computeIfAbsent(phaseOf(sample, 0), unused -> new ArrayList<>(2))
                .add(sample));
        samples.stream()
                .sorted(Comparator.comparing((Sample sample) -> sample.sender().clock())
                        .thenComparingLong(Sample::micros))
                .collect(Collectors.groupingBy(Sample::sender, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::findShifts);
        return shifts;
    }

    private Set<Integer> sendersWithSeveralClocks(SourceRows rows, List<Bounds> windows) {
        Set<ClockShifts.Sender> senders = new HashSet<>();
        windows.forEach(window -> rows.forEach(
                window,
                List.of(times.sender()),
                row -> senders.add(times.senderOf(row.source, Vectors.textAt(row.batch.vector(0), row.index)))));
        Set<Integer> seen = new HashSet<>();
        return senders.stream()
                .map(ClockShifts.Sender::hash)
                .filter(hash -> !seen.add(hash))
                .collect(Collectors.toSet());
    }

    private void sample(SourceRows.Cursor cursor, Set<Integer> wantedSenders, long maxSamples) {
        Row row = cursor.batch.row(cursor.index);
        ClockShifts.Sender sender = times.senderOf(cursor.source, row.getText(times.sender()));
        if (!wantedSenders.contains(sender.hash())) {
            return;
        }
        StoredEvent event = key.reader().apply(row);
        long hash = Hashes.mix(event.group() + event.content().hashCode());
        if (Long.numberOfTrailingZeros(hash) >= sampledBits) {
            long offsetMicros = row.isNull(times.claimed()) ? 0 : row.getLong(times.claimed()) - row.getLong(Table.TS);
            samples.add(new Sample(cursor.source, sender, cursor.micros, cursor.micros + offsetMicros, event, hash));
        }
        while (samples.size() > maxSamples) {
            sampledBits++;
            samples.removeIf(sample -> Long.numberOfTrailingZeros(sample.hash()) < sampledBits);
        }
    }

    /** Takes one sender's samples in order, in runs that agree on a shift. */
    private void findShifts(List<Sample> inOrder) {
        List<Clue> run = new ArrayList<>();
        for (Sample sample : inOrder) {
            Map<String, Map<Long, Sample>> copies = copiesOf(sample);
            // A line that a job logs every hour fits many shifts, and so says nothing.
            if (copies.values().stream().allMatch(bySteps -> bySteps.size() == 1)) {
                Optional<Clue> clue = clueOf(sample, copies);
                if (!run.isEmpty()
                        && (clue.isEmpty()
                                || clue.get().shiftMicros() != run.get(0).shiftMicros())) {
                    endRun(run);
                }
                clue.ifPresent(run::add);
            }
        }
        endRun(run);
    }

    /** The sample and its possible copies, by their clock, and then by the quarter hours that they are claimed later. */
    private Map<String, Map<Long, Sample>> copiesOf(Sample sample) {
        Map<String, Map<Long, Sample>> copies = new TreeMap<>();
        long skew = times.maxZoneMicros() > 0 ? SKEW_SECONDS : 0;
        for (long later = -skew; later <= skew; later++) {
            for (Sample other : byPhase.getOrDefault(phaseOf(sample, later), List.of())) {
                long steps = Math.round(
                        (double) (other.claimedMicros() - sample.claimedMicros()) / SenderTimes.ZONE_STEP_MICROS);
                if (Math.abs(steps) * SenderTimes.ZONE_STEP_MICROS <= times.maxZoneMicros()
                        && other.event().content().equals(sample.event().content())
                        && other.event().mayBeCopyOf(sample.event())) {
                    copies.computeIfAbsent(other.sender().clock(), unused -> new HashMap<>())
                            .putIfAbsent(steps, other);
                }
            }
        }
        return copies;
    }

    private Optional<Clue> clueOf(Sample sample, Map<String, Map<Long, Sample>> copies) {
        return copies.values().stream()
                .flatMap(bySteps -> bySteps.entrySet().stream())
                .filter(copy -> copy.getValue()
                                        .sender()
                                        .clock()
                                        .compareTo(sample.sender().clock())
                                < 0
                        && streams.mayShareRecords(
                                sample.source(), copy.getValue().source()))
                .findFirst()
                .map(copy -> clueOf(sample, copy.getValue(), copy.getKey()));
    }

    private Clue clueOf(Sample sample, Sample copy, long steps) {
        long apartMicros = steps * SenderTimes.ZONE_STEP_MICROS
                + (sample.claimedMicros() - sample.micros())
                - (copy.claimedMicros() - copy.micros());
        Optional<LocalDateTime> written = sample.source().clock().writtenAs(sample.claimedMicros());
        boolean isSure = steps == 0
                || sample.event().isSurelyCopyOf(copy.event())
                || (written.isPresent() && written.equals(copy.source().clock().writtenAs(copy.claimedMicros())));
        return new Clue(sample, copy, apartMicros, apartMicros + shifts.of(copy.sender(), copy.micros()), isSure);
    }

    private void endRun(List<Clue> run) {
        long minutes = run.stream()
                .map(clue -> TimeUnit.MICROSECONDS.toMinutes(clue.sample().micros()))
                .distinct()
                .count();
        if (run.stream().anyMatch(Clue::isSure) || (minutes >= AGREEING_MINUTES && rulesOutAJob(run))) {
            run.forEach(clue -> shifts.add(clue.sample().sender(), clue.sample().micros(), clue.shiftMicros()));
        } else if (minutes >= AGREEING_MINUTES && Math.abs(run.get(0).apartMicros()) <= MAX_UNSURE_SHIFT_MICROS) {
            Clue first = run.get(0);
            advice.addDoubt(
                    first.sample().source(),
                    first.sample().micros(),
                    first.copy().source(),
                    first.apartMicros());
        }
        run.clear();
    }

    /** In a run that is longer than its shift, a job with that period would have repeated itself within one source. */
    private static boolean rulesOutAJob(List<Clue> run) {
        long lengthMicros =
                run.get(run.size() - 1).sample().micros() - run.get(0).sample().micros();
        return Math.abs(run.get(0).apartMicros()) <= Math.min(lengthMicros, MAX_UNSURE_SHIFT_MICROS);
    }

    private Phase phaseOf(Sample sample, long laterSeconds) {
        long second = Sighting.secondOf(sample.claimedMicros()) + laterSeconds;
        return new Phase(sample.hash(), times.maxZoneMicros() > 0 ? Math.floorMod(second, STEP_SECONDS) : second);
    }
}
