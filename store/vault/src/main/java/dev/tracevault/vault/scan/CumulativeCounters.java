package dev.tracevault.vault.scan;

import dev.tracevault.model.SecondProfile;
import java.util.Arrays;

/**
 * The running totals of a row's counters at any instant. A time range's share is the difference of two totals, so the
 * shares of adjacent ranges add up exactly despite rounding. One object is reused from row to row.
 */
final class CumulativeCounters {
    static final long SECOND_MICROS = 1_000_000;

    private final SecondProfile.Reader profile = new SecondProfile.Reader();
    private final long[] entry;
    private final long[] totals;
    private long start;
    private long end;

    /** The clock seconds that have packets, in ascending order. There are none if the row is spread evenly. */
    private long[] seconds = new long[64];

    /** For each of those seconds, the running totals at its end. */
    private long[] cumulative;

    private int secondCount;

    CumulativeCounters(int counters) {
        this.entry = new long[counters];
        this.totals = new long[counters];
        this.cumulative = new long[seconds.length * counters];
    }

    void spreadEvenly(long start, long end, long[] totals) {
        this.start = start;
        this.end = end;
        System.arraycopy(totals, 0, this.totals, 0, totals.length);
        secondCount = 0;
    }

    /** Spreads the counters over seconds as the row's profile says. Call {@link #spreadEvenly} first. */
    void follow(byte[] text, int offset, int length) {
        profile.wrap(text, offset, length);
        while (profile.next(entry)) {
            int first = placeFor(profile.second()) * entry.length;
            for (int counter = 0; counter < entry.length; counter++) {
                cumulative[first + counter] += entry[counter];
            }
        }
        for (int index = entry.length; index < secondCount * entry.length; index++) {
            cumulative[index] += cumulative[index - entry.length];
        }
    }

    /** Fills {@code counts} with the running totals just before an instant. */
    void before(long instant, long[] counts) {
        if (secondCount == 0) {
            for (int counter = 0; counter < counts.length; counter++) {
                counts[counter] = evenly(totals[counter], start, end, instant);
            }
            return;
        }
        long second = Math.floorDiv(instant, SECOND_MICROS);
        int found = Arrays.binarySearch(seconds, 0, secondCount, second);
        int earlier = found < 0 ? -found - 1 : found;
        for (int counter = 0; counter < counts.length; counter++) {
            counts[counter] = earlier == 0 ? 0 : cumulative[(earlier - 1) * counts.length + counter];
            if (found >= 0) {
                counts[counter] += evenly(
                        cumulative[found * counts.length + counter] - counts[counter],
                        Math.max(start, second * SECOND_MICROS),
                        Math.min(end, (second + 1) * SECOND_MICROS),
                        instant);
            }
        }
    }

    /** The share of a total that falls before an instant. SQL's bucket_share must use the same rule. */
    private static long evenly(long total, long start, long end, long instant) {
        if (instant <= start) {
            return 0;
        }
        return instant >= end ? total : (long) Math.rint(total * ((double) (instant - start) / (end - start)));
    }

    /**
     * Returns the index of a second, inserting it if it is new. Seconds come in order unless the capture's clock
     * stepped back.
     */
    private int placeFor(long second) {
        int found = secondCount == 0 || seconds[secondCount - 1] < second
                ? -secondCount - 1
                : Arrays.binarySearch(seconds, 0, secondCount, second);
        if (found >= 0) {
            return found;
        }
        if (secondCount == seconds.length) {
            seconds = Arrays.copyOf(seconds, 2 * secondCount);
            cumulative = Arrays.copyOf(cumulative, seconds.length * entry.length);
        }
        int place = -found - 1;
        int width = entry.length;
        System.arraycopy(seconds, place, seconds, place + 1, secondCount - place);
        System.arraycopy(cumulative, place * width, cumulative, (place + 1) * width, (secondCount - place) * width);
        seconds[place] = second;
        Arrays.fill(cumulative, place * width, (place + 1) * width, 0);
        secondCount++;
        return place;
    }
}
