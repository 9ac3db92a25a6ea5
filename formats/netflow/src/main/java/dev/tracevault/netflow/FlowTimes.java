package dev.tracevault.netflow;

import static dev.tracevault.netflow.Element.DURATION_MICROS;
import static dev.tracevault.netflow.Element.DURATION_MILLIS;
import static dev.tracevault.netflow.Element.END_DELTA_MICROS;
import static dev.tracevault.netflow.Element.END_MICROS;
import static dev.tracevault.netflow.Element.END_MILLIS;
import static dev.tracevault.netflow.Element.END_NANOS;
import static dev.tracevault.netflow.Element.END_SECONDS;
import static dev.tracevault.netflow.Element.END_UPTIME;
import static dev.tracevault.netflow.Element.OBSERVATION_MICROS;
import static dev.tracevault.netflow.Element.OBSERVATION_MILLIS;
import static dev.tracevault.netflow.Element.OBSERVATION_NANOS;
import static dev.tracevault.netflow.Element.OBSERVATION_SECONDS;
import static dev.tracevault.netflow.Element.START_DELTA_MICROS;
import static dev.tracevault.netflow.Element.START_MICROS;
import static dev.tracevault.netflow.Element.START_MILLIS;
import static dev.tracevault.netflow.Element.START_NANOS;
import static dev.tracevault.netflow.Element.START_SECONDS;
import static dev.tracevault.netflow.Element.START_UPTIME;
import static dev.tracevault.netflow.Element.SYSTEM_INIT_MILLIS;

import dev.tracevault.model.RowWriter;

/** Works out when the flows of one data set began and ended, from whichever of the many forms of time they have. */
final class FlowTimes {
    private static final long NONE = Long.MIN_VALUE;
    private static final long NTP_SECONDS_AT_1970 = 2_208_988_800L;

    /** A time in microseconds ignores the last 11 bits of its fraction (RFC 7011, section 6.1.9). */
    private static final long MICROS_FRACTION_BITS = 0xFFFF_F800L;

    private static final long NANOS_FRACTION_BITS = 0xFFFF_FFFFL;
    private static final long MAX_LEAD_MICROS = 5 * 60_000_000L;

    private final MessageHeader message;
    private final long sessionInitMillis;
    private final DataRecords record;

    /** {@code sessionInitMillis} is when the exporter started, or {@link Flow#UNKNOWN}. */
    FlowTimes(MessageHeader message, long sessionInitMillis, DataRecords record) {
        this.message = message;
        this.sessionInitMillis = sessionInitMillis;
        this.record = record;
    }

    /** A missing end is found from the start and the duration, or the reverse. With neither, the flow ends at its export. */
    void read(Flow flow) {
        long start = absolute(START_NANOS, START_MICROS, START_MILLIS, START_SECONDS);
        if (start == NONE) {
            start = relative(START_DELTA_MICROS, START_UPTIME);
        }
        long end = absolute(END_NANOS, END_MICROS, END_MILLIS, END_SECONDS);
        if (end == NONE) {
            end = relative(END_DELTA_MICROS, END_UPTIME);
        }
        if (end == NONE) {
            long duration = durationMicros();
            long observed = absolute(OBSERVATION_NANOS, OBSERVATION_MICROS, OBSERVATION_MILLIS, OBSERVATION_SECONDS);
            if (start != NONE && (duration > 0 || observed == NONE)) {
                end = Math.min(start + duration, RowWriter.MAX_MICROS);
            } else {
                end = observed == NONE ? message.exportMicros() : observed;
            }
        }
        flow.setTimes(start == NONE ? end - durationMicros() : start, end);
    }

    /** The flow's start, in a form that is the same in each of its reports, or {@link RunningTotals#NO_START}. */
    long statedStart(Flow flow) {
        if (absolute(START_NANOS, START_MICROS, START_MILLIS, START_SECONDS) != NONE) {
            return flow.startMicros;
        }
        if (record.has(START_UPTIME)) {
            // The uptime is not converted to a date, which would vary with the header's time, as that has only whole
            // seconds.
            return record.number(START_UPTIME) * 1000;
        }
        boolean followsFromEnd =
                record.has(START_DELTA_MICROS) || record.has(DURATION_MICROS) || record.has(DURATION_MILLIS);
        return followsFromEnd ? flow.startMicros : RunningTotals.NO_START;
    }

    private long absolute(Element nanos, Element micros, Element millis, Element seconds) {
        long time = ntp(nanos, NANOS_FRACTION_BITS, 1);
        if (time == NONE) {
            time = ntp(micros, MICROS_FRACTION_BITS, 1000);
        }
        if (time == NONE) {
            time = since1970(millis, 1000);
        }
        return time == NONE ? since1970(seconds, 1_000_000) : time;
    }

    /** Zero is what exporters send for a time that they do not have. */
    private long since1970(Element element, long microsPerUnit) {
        long value = record.number(element);
        return value > 0 && value <= RowWriter.MAX_MICROS / microsPerUnit ? value * microsPerUnit : NONE;
    }

    /** NTP's seconds wrap in 2036; the era is the one nearest to the export (RFC 7011, section 5.2). */
    private long ntp(Element element, long fractionBits, long nanosPerUnit) {
        long value = record.has(element) ? record.number(element) : 0;
        if (value == 0) {
            return NONE;
        }
        long exportSeconds = message.exportMicros() / 1_000_000;
        long seconds = exportSeconds + (int) ((value >>> 32) - NTP_SECONDS_AT_1970 - exportSeconds);
        // A binary fraction is only near to the whole number of units that the exporter meant.
        long units = ((value & fractionBits) * (1_000_000_000 / nanosPerUnit) + (1L << 31)) >>> 32;
        return seconds * 1_000_000 + units * nanosPerUnit / 1000;
    }

    private long relative(Element deltaMicros, Element uptime) {
        if (record.has(deltaMicros)) {
            return message.exportMicros() - record.number(deltaMicros);
        }
        if (!record.has(uptime)) {
            return NONE;
        }
        if (!message.isIpfix()) {
            return Uptime.toMicros(record.number(uptime), message.uptimeMillis(), message.exportMicros());
        }
        long ownInit = record.number(SYSTEM_INIT_MILLIS);
        long initMillis = ownInit > 0 ? ownInit : sessionInitMillis;
        long exportMillis = message.exportMicros() / 1000;
        if (initMillis <= 0) {
            return NONE;
        }
        // After a restart, the start time is wrong until the next options record. Flows that end in the future show it.
        long leadMicros = Uptime.toMicros(record.number(END_UPTIME, uptime), exportMillis - initMillis, 0);
        return leadMicros > MAX_LEAD_MICROS
                ? NONE
                : Uptime.toMicros(record.number(uptime), exportMillis - initMillis, exportMillis * 1000);
    }

    /** Uptimes give a duration even where nothing says when the exporter started. */
    private long durationMicros() {
        if (record.has(DURATION_MICROS)) {
            return record.number(DURATION_MICROS);
        }
        if (record.has(DURATION_MILLIS)) {
            return record.number(DURATION_MILLIS) * 1000;
        }
        boolean hasBoth = record.has(START_UPTIME) && record.has(END_UPTIME);
        return hasBoth ? Math.abs(Uptime.toMicros(record.number(END_UPTIME), record.number(START_UPTIME), 0)) : 0;
    }
}
