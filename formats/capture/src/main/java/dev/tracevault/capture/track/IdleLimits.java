package dev.tracevault.capture.track;

/** How long a connection may be silent before the next packet on its ports starts a new one. */
public final class IdleLimits {
    public static final long OPEN_TCP_MICROS = 3_600_000_000L;

    private static final long ENDED_TCP_MICROS = 120_000_000;
    private static final long OTHER_MICROS = 60_000_000;

    private IdleLimits() {}

    public static long micros(boolean isTcp, boolean hasEnded) {
        return !isTcp ? OTHER_MICROS : hasEnded ? ENDED_TCP_MICROS : OPEN_TCP_MICROS;
    }
}
