package dev.tracevault.collector.clock;

import static dev.tracevault.netflow.ExportTime.TOLERANCE_MICROS;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Learns how far one sender's times are ahead of their arrival. The first line of a backlog looks just like a line from
 * a slow clock, so a message that fits no known offset is in doubt until later messages settle it. See docs/reference/clocks.md.
 */
final class SenderClock {
    /** A backlog has no pause as long as this. It is also how long a run must be steady to be accepted at once. */
    static final long PAUSE_MICROS = TimeUnit.SECONDS.toMicros(5);

    private static final long STEADY_MICROS = TimeUnit.SECONDS.toMicros(1);

    /** A run must be steady for longer if it has ended, or if it is behind an offset that was seen before. */
    private static final long LONG_STEADY_MICROS = TimeUnit.SECONDS.toMicros(3);

    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /** Is told the offset of all the earlier messages that were in doubt. */
    interface Verdict {
        void reached(long offsetMicros);
    }

    private final TimestampKind timestampKind;
    private boolean isKnown;
    private long offsetMicros;
    private long heardMicros;
    private @Nullable OffsetRun run;

    SenderClock(TimestampKind timestampKind) {
        this.timestampKind = timestampKind;
    }

    static SenderClock readFrom(TimestampKind timestampKind, ByteBuffer in) {
        SenderClock clock = new SenderClock(timestampKind);
        clock.isKnown = in.get() != 0;
        clock.offsetMicros = in.getLong();
        clock.heardMicros = in.getLong();
        clock.run = in.hasRemaining() ? OffsetRun.readFrom(in) : null;
        return clock;
    }

    ByteBuffer stored() {
        ByteBuffer out = ByteBuffer.allocate(1 + 2 * Long.BYTES + OffsetRun.STORED_BYTES);
        out.put((byte) (isKnown ? 1 : 0)).putLong(offsetMicros).putLong(heardMicros);
        if (run != null) {
            run.writeTo(out);
        }
        return out.flip();
    }

    /** Returns true if the message has the known offset, and false if it is in doubt. */
    boolean observe(long arrivalMicros, long claimedMicros, Verdict verdict) {
        long offset = claimedMicros - arrivalMicros;
        boolean hasPaused = arrivalMicros - heardMicros > PAUSE_MICROS;
        heardMicros = arrivalMicros;
        OffsetRun last = run;
        if (last != null && isKnown && isNear(offset, offsetMicros)) {
            // The doubtful messages were a backlog, unless they came on time from another device at this address.
            verdict.reached(!last.followsJump() && isNear(last.offsetMicros(), 0) ? 0 : offsetMicros);
            run = null;
        } else if (last != null && last.add(arrivalMicros, offset)) {
            if (last.followsJump() || !last.isSteadyFor(PAUSE_MICROS) || !adopt(last, verdict)) {
                return false;
            }
        } else if (last != null) {
            boolean isClock = hasPaused ? isClock(last) : isClockThoughEnded(last, offset);
            if (!isClock || !adopt(last, verdict)) {
                run = new OffsetRun(arrivalMicros, offset, hasPaused ? 0 : last.count());
                return false;
            }
        }
        if (isNear(offset, offsetMicros)) {
            isKnown = true;
            return true;
        }
        run = new OffsetRun(arrivalMicros, offset, 0);
        return false;
    }

    /** Decides on the messages so far. Later messages may still show that their run was the sender's clock. */
    void decide(Verdict verdict) {
        if (run == null || !isClock(run) || !adopt(run, verdict)) {
            verdict.reached(offsetMicros);
        }
    }

    /** Whether the latest run is behind, and has not been steady for long enough to show that the clock is wrong. */
    boolean isUnprovenBehind() {
        return run != null
                && run.offsetMicros() < offsetMicros
                && !isNear(run.offsetMicros(), 0)
                && !run.isSteadyFor(STEADY_MICROS);
    }

    boolean isRound() {
        return run != null && timestampKind.isRound(run.offsetMicros());
    }

    /** Decides that the messages in doubt were only delayed. */
    void dismissRun(Verdict verdict) {
        run = null;
        verdict.reached(offsetMicros);
    }

    /** Whether the next few seconds may yet change the decision. */
    boolean isWorthWaitingAt(long nowMicros) {
        return run != null
                && nowMicros - run.firstArrivalMicros() < PAUSE_MICROS
                && timestampKind.mayCorrect(run.offsetMicros())
                && (isKnown || !isNear(run.offsetMicros(), 0));
    }

    boolean isKnown() {
        return isKnown;
    }

    /** The offset is zero until it is known. */
    long offsetMicros() {
        return offsetMicros;
    }

    long heardMicros() {
        return heardMicros;
    }

    /** Whether the latest run's offset comes from the sender's clock, rather than from a delay. */
    private boolean isClock(OffsetRun latest) {
        long offset = latest.offsetMicros();
        boolean isAhead = offset > offsetMicros; // No delay explains that.
        boolean isRound = timestampKind.isRound(offset);
        if (latest.isSteadyFor(isKnown && !isAhead ? LONG_STEADY_MICROS : STEADY_MICROS)) {
            return true;
        }
        if (isNear(offset, 0)) {
            return isAhead || !isKnown || !latest.followsJump();
        }
        if (latest.followsJump()) {
            return isRound && !isKnown && (isAhead || latest.outlastsJump());
        }
        if (isAhead) {
            return isRound || latest.count() > 2 || offsetMicros != 0;
        }
        boolean endsSummerTime = offsetMicros != 0 && isNear(offset, offsetMicros - HOUR_MICROS);
        return isRound && (!isKnown || endsSummerTime);
    }

    /**
     * A backlog begins with a run that newer times follow at once, so such a run must have been steady for longer. A
     * run that older times follow is no backlog.
     */
    private boolean isClockThoughEnded(OffsetRun ended, long nextOffsetMicros) {
        return !ended.followsJump()
                && (nextOffsetMicros < ended.offsetMicros()
                        ? ended.count() > 1 && isClock(ended)
                        : ended.isSteadyFor(LONG_STEADY_MICROS));
    }

    private boolean adopt(OffsetRun proven, Verdict verdict) {
        long offset = isNear(proven.offsetMicros(), 0) ? 0 : timestampKind.rounded(proven.offsetMicros());
        if (offset != 0 && !timestampKind.mayCorrect(offset)) {
            return false;
        }
        isKnown = true;
        offsetMicros = offset;
        run = null;
        verdict.reached(offset);
        return true;
    }

    private static boolean isNear(long oneMicros, long otherMicros) {
        return Math.abs(oneMicros - otherMicros) <= TOLERANCE_MICROS;
    }
}
