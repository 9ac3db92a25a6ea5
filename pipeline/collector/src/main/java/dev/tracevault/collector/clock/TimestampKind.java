package dev.tracevault.collector.clock;

import dev.tracevault.logs.time.ZoneClues;
import java.util.concurrent.TimeUnit;

/**
 * What kind of time a sender gives, which decides the offsets that it can have. The spool stores the constants' order.
 */
public enum TimestampKind {
    /** The header of a flow export. */
    EXPORT,
    /** Syslog that names its zone. */
    WITH_ZONE,
    /** Syslog that names no zone. */
    LOCAL,
    /** Syslog that names no zone, where the user has given one. */
    IN_STATED_ZONE,
    /** A followed file's lines without a zone. They may be written late, so only a zone is corrected. */
    FOLLOWED;

    private static final long QUARTER_HOUR_MICROS = TimeUnit.MINUTES.toMicros(15);

    /** How far a sender with the right time in another zone may be from that zone's offset. */
    private static final long ZONE_SLACK_MICROS = TimeUnit.SECONDS.toMicros(20);

    /**
     * An exporter gets less slack. Its clock may be off by any number of hours, so replayed exports would too often
     * seem to have a round offset.
     */
    private static final long EXPORT_SLACK_MICROS = TimeUnit.SECONDS.toMicros(4);

    /** Whether an offset is that of a zone, or of an exporter with a wrong hour or date. A delay rarely is. */
    boolean isRound(long offsetMicros) {
        long quarters = quartersIn(offsetMicros);
        long restMicros = Math.abs(offsetMicros - quarters * QUARTER_HOUR_MICROS);
        return switch (this) {
            case EXPORT -> restMicros <= EXPORT_SLACK_MICROS;
            case LOCAL, FOLLOWED -> restMicros <= ZONE_SLACK_MICROS && ZoneClues.isZoneOffset(quarters);
            case WITH_ZONE, IN_STATED_ZONE -> false;
        };
    }

    boolean mayCorrect(long offsetMicros) {
        return switch (this) {
            case EXPORT, WITH_ZONE, LOCAL -> true;
            case IN_STATED_ZONE -> !isBetweenZones(offsetMicros);
            case FOLLOWED -> isRound(offsetMicros);
        };
    }

    /**
     * Rounds an offset to whole seconds. It rounds up, since timestamps are cut to the second and messages take time to
     * arrive.
     */
    long rounded(long offsetMicros) {
        long quartersMicros = quartersIn(offsetMicros) * QUARTER_HOUR_MICROS;
        return isRound(offsetMicros) || Math.abs(offsetMicros - quartersMicros) <= EXPORT_SLACK_MICROS
                ? quartersMicros
                : -Math.floorDiv(-offsetMicros, 1_000_000) * 1_000_000;
    }

    private static boolean isBetweenZones(long offsetMicros) {
        long quarters = quartersIn(offsetMicros);
        return Math.abs(quarters) <= 26 * 4
                && Math.abs(offsetMicros - quarters * QUARTER_HOUR_MICROS) <= ZONE_SLACK_MICROS;
    }

    private static long quartersIn(long micros) {
        return Math.floorDiv(micros + QUARTER_HOUR_MICROS / 2, QUARTER_HOUR_MICROS);
    }
}
