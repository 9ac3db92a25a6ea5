package dev.tracevault.netflow;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sequence numbers of one stream of exports. The latest are kept in order of number, so that one that comes late fills
 * its gap. Exporters disagree on what the numbers count, so each way of counting is tried, and the one that fits is believed.
 */
final class Numbering {
    private static final int WINDOW = 64;

    /** A larger jump is an exporter's restart. */
    private static final int MAX_GAP = 1 << 24;

    private static final long UPTIME_SLACK_MILLIS = 60_000;

    /** After this many steps, a way of counting that fits under a quarter of them is not the exporter's. */
    private static final int STEPS_TO_JUDGE = 8;

    /**
     * One export's place in its stream.
     *
     * @param records its data records, of which {@code flows} are not options; both negative if unknown
     * @param uptimeMillis negative if its header has none
     */
    record Numbered(int number, long records, long flows, long uptimeMillis, long micros) {}

    /** By how much an export's number exceeds that of the one before, if none is missing. */
    enum Step {
        DATAGRAMS,
        RECORDS,
        FLOWS,
        /** Counted up to the end of the export, instead of up to its start. */
        OWN_RECORDS,
        OWN_FLOWS;

        private long between(Numbered one, Numbered next) {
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
    static final class Fit {
        final Step step;
        long exact;
        long missing;
        private long gaps;
        private long overlaps;

        private Fit(Step step) {
            this.step = step;
        }

        boolean isCredible() {
            long steps = exact + gaps + overlaps;
            return overlaps * STEPS_TO_JUDGE <= exact && (steps < STEPS_TO_JUDGE || exact * 4 >= steps);
        }
    }

    private final List<Fit> fits = new ArrayList<>();
    private final List<Numbered> window = new ArrayList<>();

    /** An export that has no place in the window. The next one shows whether it was a straggler or a restart. */
    private @Nullable Numbered stray;

    /** Where the numbering stood before it last went back. It may go on from there, if those were all stragglers. */
    private @Nullable Numbered interrupted;

    /** Whether the window still begins where its run of numbers did. */
    private boolean holdsWholeRun = true;

    /** The first way of counting is the one that the protocol prescribes. */
    Numbering(List<Step> steps) {
        steps.forEach(step -> fits.add(new Fit(step)));
    }

    void add(Numbered export) {
        Numbered suspect = stray;
        stray = null;
        if (suspect != null && (export.number() - highest().number() <= 0 || follows(suspect, export))) {
            interrupted = highest();
            judgeAllBut(0);
            window.add(suspect);
        }
        if (!window.isEmpty() && export.number() - highest().number() <= 0) {
            addLate(export);
        } else {
            boolean resumes = interrupted != null && export.number() - interrupted.number() > 0;
            if (resumes || (!window.isEmpty() && restartedBetween(highest(), export))) {
                interrupted = null;
                judgeAllBut(0);
            }
            window.add(export);
        }
        if (window.size() >= 2 * WINDOW) {
            judgeAllBut(WINDOW);
        }
    }

    /** Stops waiting for late exports, and returns the way of counting that fits best. */
    Fit settle() {
        judgeAllBut(1);
        Fit best = fits.get(0);
        for (Fit fit : fits) {
            best = fit.exact > best.exact ? fit : best;
        }
        return best;
    }

    /** Call it once what is missing has been reported. */
    void clearMissing() {
        fits.forEach(fit -> fit.missing = 0);
    }

    private void addLate(Numbered export) {
        int place = window.size();
        while (place > 0 && window.get(place - 1).number() - export.number() > 0) {
            place--;
        }
        if (place == 0) {
            Numbered lowest = window.get(0);
            long step = Math.max(1, fits.get(0).step.between(export, lowest));
            if (holdsWholeRun && Integer.toUnsignedLong(lowest.number() - export.number()) <= 3 * step) {
                window.add(0, export);
            } else {
                stray = export;
            }
        } else if (window.get(place - 1).number() != export.number() || place == window.size()) {
            // An export without records has the same number as the next.
            window.add(place, export);
        } else {
            stray = export;
        }
    }

    private boolean follows(Numbered one, Numbered next) {
        return next.number() - one.number() == fits.get(0).step.between(one, next);
    }

    private Numbered highest() {
        return window.get(window.size() - 1);
    }

    /** An uptime that fell, or ran ahead of the clock, is that of another run or another device. */
    private static boolean restartedBetween(Numbered one, Numbered next) {
        long uptimeMillis = (int) (next.uptimeMillis() - one.uptimeMillis());
        return next.number() - one.number() >= MAX_GAP
                || uptimeMillis < -UPTIME_SLACK_MILLIS
                || uptimeMillis > Math.abs(next.micros() - one.micros()) / 1000 + UPTIME_SLACK_MILLIS;
    }

    private void judgeAllBut(int kept) {
        int leaving = Math.max(0, window.size() - kept);
        for (int index = 0; index < Math.min(leaving, window.size() - 1); index++) {
            judge(window.get(index), window.get(index + 1));
        }
        window.subList(0, leaving).clear();
        holdsWholeRun = kept == 0 || (holdsWholeRun && leaving == 0);
    }

    private void judge(Numbered one, Numbered next) {
        int distance = next.number() - one.number();
        if (distance == 0 || (fits.get(0).step != Step.DATAGRAMS && one.records() < 0)) {
            return;
        }
        for (Fit fit : fits) {
            long expected = fit.step.between(one, next);
            if (distance == expected) {
                fit.exact++;
            } else if (distance < expected) {
                fit.overlaps++;
            } else if (expected >= 0) {
                fit.gaps++;
                fit.missing += distance - expected;
            }
        }
    }
}
