package dev.tracevault.collector;

import static dev.tracevault.netflow.ExportTime.TOLERANCE_MICROS;

import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Learns how far one sender's times are ahead of their arrival. The first line of a backlog looks just like a line from
 * a slow clock, so what fits no known offset is in doubt until later messages tell. See docs/reference/clocks.md.
 */
final class SenderClock {
    /** A backlog comes without a pause this long. It is also how long a run is given to prove itself. */
    static final long PAUSE_MICROS = TimeUnit.SECONDS.toMicros(5);

    private static final long STEADY_MICROS = TimeUnit.SECONDS.toMicros(1);

    /** Where there is more to say against the run: it ended, or it is behind an offset that was seen before. */
    private static final long LONG_STEADY_MICROS = TimeUnit.SECONDS.toMicros(3);

    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /** Hears that the doubt about all earlier messages is over. */
    interface Verdict {
        void reached(long offsetMicros);
    }

    private final Stamping stamping;
    private boolean isKnown;
    private long offsetMicros;
    private long heardMicros;
    private @Nullable OffsetRun run;

    SenderClock(Stamping stamping) {
        this.stamping = stamping;
    }

    static SenderClock readFrom(Stamping stamping, ByteBuffer in) {
        SenderClock clock = new SenderClock(stamping);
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
    boolean hear(long arrivalMicros, long claimedMicros, Verdict verdict) {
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

    /** Decides on what has been heard. Later messages may still prove the run. */
    void decide(Verdict verdict) {
        if (run == null || !isClock(run) || !adopt(run, verdict)) {
            verdict.reached(offsetMicros);
        }
    }

    /** Whether it is behind, and nothing but a round offset could speak for a wrong clock. */
    boolean isUnprovenBehind() {
        return run != null
                && run.offsetMicros() < offsetMicros
                && !isNear(run.offsetMicros(), 0)
                && !run.isSteadyFor(STEADY_MICROS);
    }

    boolean isRound() {
        return run != null && stamping.isRound(run.offsetMicros());
    }

    /** Takes the messages in doubt for delayed ones. */
    void dismissRun(Verdict verdict) {
        run = null;
        verdict.reached(offsetMicros);
    }

    /** Whether the next few seconds may yet change the decision. */
    boolean isWorthWaitingAt(long nowMicros) {
        return run != null
                && nowMicros - run.firstArrivalMicros() < PAUSE_MICROS
                && stamping.mayCorrect(run.offsetMicros())
                && (isKnown || !isNear(run.offsetMicros(), 0));
    }

    boolean isKnown() {
        return isKnown;
    }

    /** Zero until it is known. */
    long offsetMicros() {
        return offsetMicros;
    }

    long heardMicros() {
        return heardMicros;
    }

    /** Whether the latest run shows the sender's clock. */
    private boolean isClock(OffsetRun latest) {
        long offset = latest.offsetMicros();
        boolean isAhead = offset > offsetMicros; // No delay explains that.
        boolean isRound = stamping.isRound(offset);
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

    /** A run that newer times follow at once is how a backlog begins. One that older times follow is not. */
    private boolean isClockThoughEnded(OffsetRun ended, long nextOffsetMicros) {
        return !ended.followsJump()
                && (nextOffsetMicros < ended.offsetMicros()
                        ? ended.count() > 1 && isClock(ended)
                        : ended.isSteadyFor(LONG_STEADY_MICROS));
    }

    private boolean adopt(OffsetRun proven, Verdict verdict) {
        long offset = isNear(proven.offsetMicros(), 0) ? 0 : stamping.rounded(proven.offsetMicros());
        if (offset != 0 && !stamping.mayCorrect(offset)) {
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
