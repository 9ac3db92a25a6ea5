package dev.tracevault.netflow;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the gaps in one stream's sequence numbers. The latest exports are kept sorted by number, so that a late one
 * fills its gap. Exporters disagree on what the numbers count, so every counting method is scored, and the best one is
 * used.
 */
final class SequenceWindow {
    private static final int WINDOW = 64;

    /** A larger jump in the sequence number means that the exporter restarted. */
    private static final int MAX_GAP = 1 << 24;

    private static final long UPTIME_SLACK_MILLIS = 60_000;

    /** After this many pairs of exports, a counting method that fits under a quarter of them is rejected. */
    private static final int MIN_PAIRS_TO_REJECT = 8;

    /**
     * An export's sequence number, and the values that predict the next one.
     *
     * @param records its data records, of which {@code flows} are not options; both negative if unknown
     * @param uptimeMillis negative if its header has none
     */
    record SequencedExport(int sequenceNumber, long records, long flows, long uptimeMillis, long micros) {}

    /** What a sequence number counts, and so by how much it should rise from one export to the next. */
    enum CountingMethod {
        DATAGRAMS,
        RECORDS,
        FLOWS,
        /** Records are counted up to the end of the export, instead of up to its start. */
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

    /** How well one counting method fits the stream, and how much it finds missing. */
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

    /**
     * An export whose number fits nowhere in the window. The next export shows whether it was late or began a restart.
     */
    private @Nullable SequencedExport outlier;

    /**
     * The highest export before the numbers last went back. They may continue from it, if the lower ones were only
     * late.
     */
    private @Nullable SequencedExport interrupted;

    /** Whether the window still holds the first export of the current run of numbers. */
    private boolean holdsWholeRun = true;

    /** The first of the {@code methods} must be the one that the protocol prescribes. */
    SequenceWindow(List<CountingMethod> methods) {
        methods.forEach(method -> scores.add(new MethodScore(method)));
    }

    void add(SequencedExport export) {
        SequencedExport suspect = outlier;
        outlier = null;
        if (suspect != null
                && (export.sequenceNumber() - highest().sequenceNumber() <= 0 || follows(suspect, export))) {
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

    /** Stops waiting for late exports, and returns the score of the counting method that fits best. */
    MethodScore settle() {
        scoreAllBut(1);
        MethodScore best = scores.get(0);
        for (MethodScore score : scores) {
            best = score.exact > best.exact ? score : best;
        }
        return best;
    }

    /** Resets the counts of what is missing, after they have been reported. */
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
            if (holdsWholeRun
                    && Integer.toUnsignedLong(lowest.sequenceNumber() - export.sequenceNumber()) <= 3 * increase) {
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
        return next.sequenceNumber() - one.sequenceNumber()
                == scores.get(0).method.expectedIncrease(one, next);
    }

    private SequencedExport highest() {
        return window.get(window.size() - 1);
    }

    /**
     * Whether the exporter restarted, or another device took its place: the number jumped, or the uptime fell or ran
     * ahead of the clock.
     */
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
