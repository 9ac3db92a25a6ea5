package dev.tracevault.collector.clock;

import dev.tracevault.netflow.ExportTime;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/**
 * A run of consecutive messages whose times all have about the same offset from their arrival. A wrong clock makes one
 * long run. A backlog makes many short runs, because its times pass faster than ours.
 */
final class OffsetRun {
    static final int STORED_BYTES = 7 * Long.BYTES;

    /** Offsets vary by this much even from a steady clock, since timestamps are often cut to the second. */
    private static final long JITTER_MICROS = 1_500_000;

    /** Even a bad clock gains less than one part in this many. */
    private static final long DRIFT = 2000;

    /** Two messages alone show a steady clock only if they are this far apart. */
    private static final long PAIR_MICROS = TimeUnit.SECONDS.toMicros(4);

    private final long firstArrivalMicros;
    private final long firstOffsetMicros;

    /** The number of messages in the previous run, if this run followed it without a pause; otherwise 0. */
    private final long countBefore;

    // These four describe only the messages that were not delayed.
    private long count = 1;
    private long lastArrivalMicros;
    private long lastOffsetMicros;
    private long maxOffsetMicros;

    OffsetRun(long arrivalMicros, long offsetMicros, long countBefore) {
        this.firstArrivalMicros = arrivalMicros;
        this.firstOffsetMicros = offsetMicros;
        this.countBefore = countBefore;
        this.lastArrivalMicros = arrivalMicros;
        this.lastOffsetMicros = offsetMicros;
        this.maxOffsetMicros = offsetMicros;
    }

    static OffsetRun readFrom(ByteBuffer in) {
        OffsetRun run = new OffsetRun(in.getLong(), in.getLong(), in.getLong());
        run.count = in.getLong();
        run.lastArrivalMicros = in.getLong();
        run.lastOffsetMicros = in.getLong();
        run.maxOffsetMicros = in.getLong();
        return run;
    }

    void writeTo(ByteBuffer out) {
        out.putLong(firstArrivalMicros).putLong(firstOffsetMicros).putLong(countBefore);
        out.putLong(count).putLong(lastArrivalMicros).putLong(lastOffsetMicros).putLong(maxOffsetMicros);
    }

    /**
     * Returns false if the message starts another run. A message that is a little late belongs to this run, but is no
     * evidence for it.
     */
    boolean add(long arrivalMicros, long offsetMicros) {
        long gainMicros = offsetMicros - firstOffsetMicros;
        if (Math.abs(gainMicros) > JITTER_MICROS + (arrivalMicros - firstArrivalMicros) / DRIFT) {
            return gainMicros < 0 && -gainMicros <= ExportTime.TOLERANCE_MICROS;
        }
        count++;
        lastArrivalMicros = arrivalMicros;
        lastOffsetMicros = offsetMicros;
        maxOffsetMicros = Math.max(maxOffsetMicros, offsetMicros);
        return true;
    }

    /** Whether the sender's clock kept pace with ours for this long. The times in a replayed backlog do not. */
    boolean isSteadyFor(long micros) {
        long spanMicros = lastArrivalMicros - firstArrivalMicros;
        long claimedSpanMicros = spanMicros + lastOffsetMicros - firstOffsetMicros;
        return spanMicros >= micros
                && (count > 2 || spanMicros >= PAIR_MICROS)
                && claimedSpanMicros >= spanMicros / 2
                && claimedSpanMicros < spanMicros + 1_000_000 + spanMicros / DRIFT + spanMicros / 10;
    }

    /**
     * Whether this run came straight after times that fit no known offset, and so may be one more step of a backlog.
     */
    boolean followsJump() {
        return countBefore > 0;
    }

    /** Whether this run is too long to be a step of a backlog. */
    boolean outlastsJump() {
        return count > 2 * countBefore;
    }

    long count() {
        return count;
    }

    long firstArrivalMicros() {
        return firstArrivalMicros;
    }

    /** The offset of the message that was least delayed. */
    long offsetMicros() {
        return maxOffsetMicros;
    }
}
