package dev.tracevault.netflow;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sequence numbers of one stream of exports. The latest are kept in order of number, so that one that comes late fills
 * its gap. Exporters disagree on what the numbers count, so each way of counting is tried, and the one that fits is believed.
 */
final class SequenceWindow {
    private static final int WINDOW = 64;

    /** A larger jump is an exporter's restart. */
    private static final int MAX_GAP = 1 << 24;

    private static final long UPTIME_SLACK_MILLIS = 60_000;

    /** After this many steps, a way of counting that fits under a quarter of them is not the exporter's. */
    private static final int MIN_PAIRS_TO_REJECT = 8;

    /**
     * One export's place in its stream.
     *
     * @param records its data records, of which {@code flows} are not options; both negative if unknown
     * @param uptimeMillis negative if its header has none
     */
    record SequencedExport(int sequenceNumber, long records, long flows, long uptimeMillis, long micros) {}

    /** By how much an export's number exceeds that of the one before, if none is missing. */
    enum CountingMethod {
        DATAGRAMS,
        RECORDS,
        FLOWS,
        /** Counted up to the end of the export, instead of up to its start. */
        OWN_RECORDS,
        OWN_FLOWS;

        private long expectedIncrease(SequencedExport one, SequencedExport next) {
            return switch (this) {
                case DATAGRAMS -> 1;
                case RECORDS -> one.records();
                case FLOWS -> one.flows();
                case OWN_RECORDS -> next.records();
                case OWN_FLOWS -> next.flows();
            };
        }
    }

    /** How well one way of counting fits, and what it finds missing. */
    static final class MethodScore {
        final CountingMethod method;
        long exact;
        long missing;
        private long gaps;
        private long overlaps;

        private MethodScore(CountingMethod method) {
            this.method = method;
        }

        boolean isCredible() {
            long pairs = exact + gaps + overlaps;
            return overlaps * MIN_PAIRS_TO_REJECT <= exact && (pairs < MIN_PAIRS_TO_REJECT || exact * 4 >= pairs);
        }
    }

    private final List<MethodScore> scores = new ArrayList<>();
    private final List<SequencedExport> window = new ArrayList<>();

    /** An export that has no place in the window. The next one shows whether it was a straggler or a restart. */
    private @Nullable SequencedExport outlier;

    /** Where the numbering stood before it last went back. It may go on from there, if those were all stragglers. */
    private @Nullable SequencedExport interrupted;

    /** Whether the window still begins where its run of numbers did. */
    private boolean holdsWholeRun = true;

    /** The first way of counting is the one that the protocol prescribes. */
    SequenceWindow(List<CountingMethod> methods) {
        methods.forEach(method -> scores.add(new MethodScore(method)));
    }

    void add(SequencedExport export) {
        SequencedExport suspect = outlier;
        outlier = null;
        if (suspect != null && (export.sequenceNumber() - highest().sequenceNumber() <= 0 || follows(suspect, export))) {
            interrupted = highest();
            scoreAllBut(0);
            window.add(suspect);
        }
        if (!window.isEmpty() && export.sequenceNumber() - highest().sequenceNumber() <= 0) {
            addLate(export);
        } else {
            boolean resumes = interrupted != null && export.sequenceNumber() - interrupted.sequenceNumber() > 0;
            if (resumes || (!window.isEmpty() && restartedBetween(highest(), export))) {
                interrupted = null;
                scoreAllBut(0);
            }
            window.add(export);
        }
        if (window.size() >= 2 * WINDOW) {
            scoreAllBut(WINDOW);
        }
    }

    /** Stops waiting for late exports, and returns the way of counting that fits best. */
    MethodScore settle() {
        scoreAllBut(1);
        MethodScore best = scores.get(0);
        for (MethodScore score : scores) {
            best = score.exact > best.exact ? score : best;
        }
        return best;
    }

    /** Call it once what is missing has been reported. */
    void clearMissing() {
        scores.forEach(score -> score.missing = 0);
    }

    private void addLate(SequencedExport export) {
        int index = window.size();
        while (index > 0 && window.get(index - 1).sequenceNumber() - export.sequenceNumber() > 0) {
            index--;
        }
        if (index == 0) {
            SequencedExport lowest = window.get(0);
            long increase = Math.max(1, scores.get(0).method.expectedIncrease(export, lowest));
            if (holdsWholeRun && Integer.toUnsignedLong(lowest.sequenceNumber() - export.sequenceNumber()) <= 3 * increase) {
                window.add(0, export);
            } else {
                outlier = export;
            }
        } else if (window.get(index - 1).sequenceNumber() != export.sequenceNumber() || index == window.size()) {
            // An export without records has the same number as the next.
            window.add(index, export);
        } else {
            outlier = export;
        }
    }

    private boolean follows(SequencedExport one, SequencedExport next) {
        return next.sequenceNumber() - one.sequenceNumber() == scores.get(0).method.expectedIncrease(one, next);
    }

    private SequencedExport highest() {
        return window.get(window.size() - 1);
    }

    /** An uptime that fell, or ran ahead of the clock, is that of another run or another device. */
    private static boolean restartedBetween(SequencedExport one, SequencedExport next) {
        long uptimeMillis = (int) (next.uptimeMillis() - one.uptimeMillis());
        return next.sequenceNumber() - one.sequenceNumber() >= MAX_GAP
                || uptimeMillis < -UPTIME_SLACK_MILLIS
                || uptimeMillis > Math.abs(next.micros() - one.micros()) / 1000 + UPTIME_SLACK_MILLIS;
    }

    private void scoreAllBut(int kept) {
        int leaving = Math.max(0, window.size() - kept);
        for (int index = 0; index < Math.min(leaving, window.size() - 1); index++) {
            scorePair(window.get(index), window.get(index + 1));
        }
        window.subList(0, leaving).clear();
        holdsWholeRun = kept == 0 || (holdsWholeRun && leaving == 0);
    }

    private void scorePair(SequencedExport one, SequencedExport next) {
        int distance = next.sequenceNumber() - one.sequenceNumber();
        if (distance == 0 || (scores.get(0).method != CountingMethod.DATAGRAMS && one.records() < 0)) {
            return;
        }
        for (MethodScore score : scores) {
            long expected = score.method.expectedIncrease(one, next);
            if (distance == expected) {
                score.exact++;
            } else if (distance < expected) {
                score.overlaps++;
            } else if (expected >= 0) {
                score.gaps++;
                score.missing += distance - expected;
            }
        }
    }
}
