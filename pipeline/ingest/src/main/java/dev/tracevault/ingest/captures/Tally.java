package dev.tracevault.ingest.captures;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tracevault.model.Column;
import dev.tracevault.model.SecondProfile;
import dev.tracevault.model.scope.Bounds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A row's counters for a part of its time. The counts are in the order of its table's counters. */
final class Tally {
    static final long SECOND_MICROS = 1_000_000;

    /** The source of the row that it is a part of. */
    final long sourceId;

    final Bounds time;
    final long[] counts;

    Tally(long sourceId, Bounds time, long[] counts) {
        this.sourceId = sourceId;
        this.time = time;
        this.counts = counts;
    }

    /** Divides a row by clock second, in time order. A row without a profile, as the first release wrote, stays whole. */
    static List<Tally> of(LoadedRow row, List<Column> counters, Column profile) {
        byte[] text = row.text(profile).getBytes(US_ASCII);
        Bounds span = row.span();
        if (text.length == 0) {
            long[] totals = counters.stream()
                    .mapToLong(counter -> Math.max(0, row.number(counter)))
                    .toArray();
            return List.of(new Tally(row.sourceId(), span, totals));
        }
        List<Tally> entries = new ArrayList<>();
        SecondProfile.Reader reader = new SecondProfile.Reader();
        reader.wrap(text, 0, text.length);
        for (long[] counts = new long[counters.size()]; reader.next(counts); ) {
            long start = reader.second() * SECOND_MICROS;
            entries.add(new Tally(
                    row.sourceId(), new Bounds(start, start + SECOND_MICROS - 1).within(span), counts.clone()));
        }
        return bySecond(entries);
    }

    /** Sets a row's counters and its profile. A counter that is NULL stays so, unless it has a count. */
    static void store(List<Tally> tallies, LoadedRow row, List<Column> counters, Column profile) {
        for (int counter = 0; counter < counters.size(); counter++) {
            long total = sum(tallies, counter);
            if (total > 0 || row.get(counters.get(counter)) != null) {
                row.set(counters.get(counter), total);
            }
        }
        row.set(profile, profileOf(bySecond(tallies)));
    }

    static long sum(List<Tally> tallies, int counter) {
        return tallies.stream().mapToLong(tally -> tally.counts[counter]).sum();
    }

    long second() {
        return time.first() / SECOND_MICROS;
    }

    Tally plus(Tally other) {
        long[] sums = counts.clone();
        for (int counter = 0; counter < sums.length; counter++) {
            sums[counter] += other.counts[counter];
        }
        return new Tally(sourceId, time.with(other.time), sums);
    }

    private static List<Tally> bySecond(List<Tally> tallies) {
        Map<Long, Tally> joined = new TreeMap<>();
        tallies.forEach(tally -> joined.merge(tally.second(), tally, Tally::plus));
        return List.copyOf(joined.values());
    }

    /** Null if all is in one second, or if it is not known in which seconds some packets were. */
    private static @Nullable String profileOf(List<Tally> seconds) {
        if (seconds.size() < 2
                || seconds.stream().anyMatch(tally -> tally.time.last() / SECOND_MICROS != tally.second())) {
            return null;
        }
        SecondProfile.Writer writer = new SecondProfile.Writer();
        seconds.forEach(tally -> writer.add(tally.second(), tally.counts));
        return writer.text();
    }
}
