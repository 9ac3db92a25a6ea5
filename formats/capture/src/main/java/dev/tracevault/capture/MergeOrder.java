package dev.tracevault.capture;

import dev.tracevault.model.Source;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The order in which the packets of several files are analysed, on any engine: by round, merge time, file and offset.
 *
 * <p>Files come in the order of their starts. A packet's merge time is the latest time in its file so far, so a file's
 * own order never changes. It is capped at the file's last packet, so that one stray time does not hold back the rest of
 * a rotated file. A round is the files that are merged with each other; there is only one unless too many overlap.
 */
public final class MergeOrder {
    public static final int MAX_OVERLAPPING_FILES = 64;
    public static final String NOTE =
            "files not merged with earlier ones, as more than " + MAX_OVERLAPPING_FILES + " overlap in time";

    /**
     * When a file starts, and when the file after it does. For the last file, {@code nextMicros} is
     * {@link Long#MAX_VALUE}.
     */
    public record Start(long micros, long nextMicros) {
        public static final Start ALONE = new Start(0, Long.MAX_VALUE);

        /** The least merge time of the file's packets. */
        public long nanos() {
            return toNanos(micros);
        }

        /** Packets up to this merge time come before those of every later file. */
        long nextNanos() {
            return toNanos(nextMicros);
        }

        /** The greatest merge time of the file's packets, given the time of its last. */
        public long capNanos(long lastMicros) {
            return lastMicros < nextMicros ? nextNanos() : toNanos(lastMicros) + 999;
        }

        private static long toNanos(long micros) {
            return micros > Long.MAX_VALUE / 1000 ? Long.MAX_VALUE : micros * 1000;
        }
    }

    private final Queue<Long> endsInRound = new PriorityQueue<>();

    /** Adds the next file. Returns whether the file starts a new round, and if so notes that in its source. */
    public boolean begin(Start start, Source source) {
        while (!endsInRound.isEmpty() && endsInRound.element() <= start.nanos()) {
            endsInRound.remove();
        }
        if (endsInRound.size() < MAX_OVERLAPPING_FILES) {
            return false;
        }
        endsInRound.clear();
        source.note(NOTE);
        return true;
    }

    /** Ends the file given to {@link #begin}. {@code mergeNanos} is the merge time of its last packet. */
    public void end(Start start, long mergeNanos) {
        if (mergeNanos > start.nextNanos()) {
            endsInRound.add(mergeNanos);
        }
    }
}
