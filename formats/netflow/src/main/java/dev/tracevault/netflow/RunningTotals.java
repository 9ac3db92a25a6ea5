package dev.tracevault.netflow;

import dev.tracevault.model.Hashes;
import dev.tracevault.model.Source;
import dev.tracevault.model.scope.Bounds;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts a flow once although each of its reports gives the totals since it began (elements 85 and 86). A report adds
 * only its increase, over the time since the report before. A report that arrives after a later report adds nothing.
 */
final class RunningTotals {
    /** The start of a flow whose record does not give one. */
    static final long NO_START = Long.MIN_VALUE;

    private static final int MAX_FLOWS = 250_000;

    private static final int ENTRY_BYTES = 170;

    /** Some exporters compute a flow's start again for each report, and the results may differ by this much. */
    private static final long JITTER_MICROS = 1_000_000;

    /** A flow that is over this soon has had no other report, so it need not be remembered. */
    private static final long SHORT_FLOW_MICROS = 10_000_000;

    private static final long WRAP = 1L << 32;

    /**
     * What one record says of its flow.
     *
     * @param start by whichever clock the record uses, in microseconds; or {@link #NO_START}
     * @param isFinal whether the exporter says that the flow is over
     */
    record TotalsReport(long start, long durationMicros, long endMicros, FlowCounters totals, boolean isFinal) {
        /** Two flows with one key cannot run at once, so long ones that start at almost the same time are one. */
        private boolean isOfSameFlowAs(TotalsReport other) {
            return start == other.start
                    || (Math.min(durationMicros, other.durationMicros) > 2 * JITTER_MICROS
                            && Math.abs(start - other.start) <= JITTER_MICROS);
        }
    }

    /** The latest report of each flow, by a hash of its key and the second in which it started. */
    private final Map<Long, TotalsReport> leastRecentFirst = new LinkedHashMap<>();

    private long newestMicros;

    /** Subtracts from the flow's counters what its other reports have counted. */
    void countOnce(long flowKey, TotalsReport report, boolean bytesMayWrap, Flow flow, Source source) {
        long slot = slotOf(flowKey, report);
        TotalsReport earlier = find(slot, report);
        if (earlier != null && report.endMicros() < earlier.endMicros() - JITTER_MICROS) {
            countLate(report, earlier, flow, source);
            return;
        }
        if (earlier != null) {
            FlowCounters counted = bytesMayWrap ? beforeWrap(earlier.totals(), report.totals()) : earlier.totals();
            if (report.totals().covers(counted)) {
                counted.subtractFrom(flow);
                flow.startNoEarlierThan(earlier.endMicros());
            } else if (report.endMicros() < earlier.endMicros()) {
                countLate(report, earlier, flow, source);
                return;
            }
            leastRecentFirst.remove(slot);
        }
        boolean mayHaveOtherReports = !report.isFinal()
                || (report.start() != NO_START && (earlier != null || report.durationMicros() >= SHORT_FLOW_MICROS));
        if (mayHaveOtherReports) {
            leastRecentFirst.put(slot, report);
            newestMicros = Math.max(newestMicros, report.endMicros());
            keepOnly(MAX_FLOWS, source);
        }
    }

    void save(StateCodec out) {
        leastRecentFirst.forEach((slot, report) -> report.totals()
                .write(out.entry(StateCodec.TOTALS)
                        .putLong(slot)
                        .putLong(report.start())
                        .putLong(report.durationMicros())
                        .putLong(report.endMicros())
                        .put((byte) (report.isFinal() ? 1 : 0))));
    }

    void restore(ByteBuffer in) {
        long slot = in.getLong();
        long start = in.getLong();
        long durationMicros = in.getLong();
        long endMicros = in.getLong();
        boolean isFinal = in.get() != 0;
        leastRecentFirst.merge(
                slot,
                new TotalsReport(start, durationMicros, endMicros, FlowCounters.read(in), isFinal),
                (one, other) -> one.endMicros() > other.endMicros() ? one : other);
    }

    /** Forgets the flows whose latest report is within these times, and returns whether there were any. */
    boolean forget(Bounds reported) {
        return leastRecentFirst.values().removeIf(report -> reported.contains(report.endMicros()));
    }

    long memoryBytes() {
        return (long) ENTRY_BYTES * leastRecentFirst.size();
    }

    /**
     * Handles a report that arrived after a later one. If it has no start and its totals exceed the later report's, it
     * belongs to an earlier flow and is counted in full.
     */
    private static void countLate(TotalsReport report, TotalsReport later, Flow flow, Source source) {
        if (report.start() != NO_START || later.totals().covers(report.totals())) {
            report.totals().subtractFrom(flow);
            source.note("running totals that a later report of their flow had already counted");
        }
    }

    /**
     * The map key under which the flow is remembered, or else should be. Jitter may have moved its start into another
     * second.
     */
    private long slotOf(long flowKey, TotalsReport report) {
        long second = Math.floorDiv(report.start(), JITTER_MICROS);
        long own = Hashes.mix(flowKey + second);
        if (report.durationMicros() > 2 * JITTER_MICROS && find(own, report) == null) {
            for (int step = -1; step <= 1; step += 2) {
                long neighbour = Hashes.mix(flowKey + second + step);
                if (find(neighbour, report) != null) {
                    return neighbour;
                }
            }
        }
        return own;
    }

    private @Nullable TotalsReport find(long slot, TotalsReport report) {
        TotalsReport known = leastRecentFirst.get(slot);
        return known != null && known.isOfSameFlowAs(report) ? known : null;
    }

    /** Bytes that fell from near the top of 32 bits, while packets rose, have wrapped. */
    private static FlowCounters beforeWrap(FlowCounters before, FlowCounters now) {
        boolean forward = now.packets() > before.packets() && hasWrapped(before.bytes(), now.bytes());
        boolean reverse =
                now.reversePackets() > before.reversePackets() && hasWrapped(before.reverseBytes(), now.reverseBytes());
        return before.plus(new FlowCounters(0, forward ? -WRAP : 0, 0, reverse ? -WRAP : 0));
    }

    private static boolean hasWrapped(long before, long now) {
        return now < before && before >= WRAP / 2 && before < WRAP;
    }

    int size() {
        return leastRecentFirst.size();
    }

    /** Forgets the least recently reported flows. Only those that may still be active are noted in the source. */
    void keepOnly(int flows, Source source) {
        for (Iterator<TotalsReport> leastRecent = leastRecentFirst.values().iterator();
                leastRecentFirst.size() > flows;
                leastRecent.remove()) {
            TotalsReport forgotten = leastRecent.next();
            if (!forgotten.isFinal() && newestMicros - forgotten.endMicros() < AnnouncedValues.REPEAT_MICROS) {
                source.note("running totals forgotten to save memory, whose next report may count again");
            }
        }
    }
}
