package dev.tracevault.ingest.known;

import dev.tracevault.model.scope.Bounds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** When each source has rows, and how many rows each minute has. It divides a comparison into parts that fit in memory. */
final class RowTimes {
    private static final long MINUTE_MICROS = 60_000_000;

    /**
     * A part of a comparison.
     *
     * @param decided the times of the rows that it decides
     * @param read those times and a margin, since the rows of one event may differ in time
     * @param rows about how many rows are read
     */
    record Slice(Bounds decided, Bounds read, long rows) {}

    private final Map<Long, LongSummaryStatistics> bySource = new HashMap<>();
    private final NavigableMap<Long, long[]> rowsByMinute = new TreeMap<>();

    // Rows come in runs of one source and one minute.
    private long sourceId = -1;
    private LongSummaryStatistics ofSource = new LongSummaryStatistics();
    private long minute = -1;
    private long[] ofMinute = {0};

    void add(long rowSourceId, long micros) {
        if (rowSourceId != sourceId) {
            sourceId = rowSourceId;
            ofSource = bySource.computeIfAbsent(sourceId, unused -> new LongSummaryStatistics());
        }
        if (micros / MINUTE_MICROS != minute) {
            minute = micros / MINUTE_MICROS;
            ofMinute = rowsByMinute.computeIfAbsent(minute, unused -> new long[1]);
        }
        ofSource.accept(micros);
        ofMinute[0]++;
    }

    Optional<Bounds> of(SourceSpan source) {
        return Optional.ofNullable(bySource.get(source.id())).map(times -> new Bounds(times.getMin(), times.getMax()));
    }

    /** Divides a window into slices of about {@code maxRows}, or of one minute. */
    List<Slice> slices(Bounds window, long reachMicros, long maxRows) {
        List<Slice> slices = new ArrayList<>();
        long first = window.first();
        long rows = 0;
        for (Map.Entry<Long, long[]> next : minutesOf(window).entrySet()) {
            if (rows > 0 && rows + next.getValue()[0] > maxRows) {
                long start = next.getKey() * MINUTE_MICROS;
                slices.add(slice(new Bounds(first, start - 1), reachMicros, maxRows));
                first = start;
                rows = 0;
            }
            rows += next.getValue()[0];
        }
        slices.add(slice(new Bounds(first, window.last()), reachMicros, maxRows));
        return slices;
    }

    /** In a very busy log the margin is narrowed, to a minute at least, so that it does not outweigh the slice. */
    private Slice slice(Bounds decided, long reachMicros, long maxRows) {
        long margin = reachMicros;
        while (margin > MINUTE_MICROS && rowsIn(decided.widened(margin)) > 2 * maxRows) {
            margin -= MINUTE_MICROS;
        }
        return new Slice(decided, decided.widened(margin), rowsIn(decided.widened(margin)));
    }

    private long rowsIn(Bounds times) {
        return minutesOf(times).values().stream().mapToLong(rows -> rows[0]).sum();
    }

    private Map<Long, long[]> minutesOf(Bounds times) {
        return rowsByMinute.subMap(times.first() / MINUTE_MICROS, true, times.last() / MINUTE_MICROS, true);
    }
}
