package dev.tracevault.collector.clock;

import dev.tracevault.collector.spool.SpoolRecord.FollowedLines;
import dev.tracevault.collector.spool.SpoolRecord.FollowedYear;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.ingest.format.LocalTimes;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Timestamp;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.IpAddress;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the times that live lines claim, supplying the year and the zone where they leave those out. */
public final class LineTimes {
    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /** Counts a followed file's New Years from the year that the user gave, as an ingest does. */
    private final class FileYears {
        LogClock clock;
        String lastHost = "";
        long lastMicros = LogClock.NO_SUCH_TIME;

        FileYears(int firstYear) {
            clock = new LogClock(zone, first -> firstYear);
        }

        /** Counts on from this line's date, and forgets every other host. */
        void resume(String host, long micros) {
            LocalDate date = LocalDate.ofInstant(instantOf(micros), zone);
            clock = new LogClock(zone, first -> date.getYear());
            long microOfDay = instantOf(micros).atZone(zone).toLocalTime().toNanoOfDay() / 1000;
            clock.micros(
                    host,
                    new Timestamp(
                            Timestamp.UNSTATED,
                            date.getMonthValue(),
                            date.getDayOfMonth(),
                            microOfDay,
                            Timestamp.UNSTATED));
            lastHost = host;
            lastMicros = micros;
        }

        long micros(Entry entry) {
            long micros = clock.micros(entry.host(), entry.stamp());
            if (micros != LogClock.NO_SUCH_TIME && !entry.stamp().hasYear()) {
                lastHost = entry.host();
                lastMicros = micros;
            }
            return micros;
        }
    }

    private final ZoneId zone;
    private final boolean isZoneStated;
    private final @Nullable Integer statedYear;
    private final Map<String, FileYears> files = new TreeMap<>();

    public LineTimes(LocalTimes stated) {
        this.zone = stated.zoneOrUtc();
        this.isZoneStated = stated.zone() != null;
        this.statedYear = stated.year();
    }

    /** Call it once for each line, in order. Returns {@link LogClock#NO_SUCH_TIME} for a date that does not exist. */
    public long next(Received record, Entry entry) {
        Integer year = statedYear;
        return record instanceof FollowedLines lines && year != null
                ? files.computeIfAbsent(lines.file(), name -> new FileYears(year))
                        .micros(entry)
                : nearArrival(entry, record.micros());
    }

    /** Returns a line's time, taking its year from its arrival. */
    public long nearArrival(Entry entry, long receivedMicros) {
        long micros = new LogClock(zone, stamp -> nearestYear(stamp, receivedMicros)).micros("", entry.stamp());
        if (!isZoneStated || entry.stamp().hasOffset() || micros == LogClock.NO_SUCH_TIME) {
            return micros;
        }
        // In the hour that comes twice, the arrival tells which of the two it is.
        long later = ChronoUnit.MICROS.between(
                Instant.EPOCH,
                instantOf(micros).atZone(zone).withLaterOffsetAtOverlap().toInstant());
        return Math.abs(later - receivedMicros) < Math.min(HOUR_MICROS, Math.abs(micros - receivedMicros))
                ? later
                : micros;
    }

    /** Returns null if the time should not be compared with the arrival. */
    public @Nullable TimestampKind kindOf(Timestamp stamp, @Nullable IpAddress sender) {
        if (sender == null) {
            return stamp.hasOffset() || isZoneStated || statedYear != null ? null : TimestampKind.FOLLOWED;
        }
        if (stamp.hasOffset()) {
            return TimestampKind.WITH_ZONE;
        }
        return isZoneStated ? TimestampKind.IN_STATED_ZONE : TimestampKind.LOCAL;
    }

    /** Frees what it keeps for each host of each file. */
    public void forgetHosts() {
        state().toList().forEach(this::restore);
    }

    public Stream<FollowedYear> state() {
        return files.entrySet().stream()
                .filter(file -> file.getValue().lastMicros != LogClock.NO_SUCH_TIME)
                .map(file -> new FollowedYear(
                        file.getKey(),
                        statedYear == null ? 0 : statedYear,
                        file.getValue().lastMicros,
                        file.getValue().lastHost));
    }

    /** If the user now gives another year, that is the year of the next line. */
    public void restore(FollowedYear record) {
        if (statedYear != null && statedYear == record.statedYear()) {
            FileYears years = new FileYears(statedYear);
            years.resume(record.lastHost(), record.lastMicros());
            files.put(record.file(), years);
        }
    }

    /** A line is at most a few days ahead of our clock, but a followed file may begin long ago. */
    private static int nearestYear(Timestamp stamp, long receivedMicros) {
        LocalDate latest = LocalDate.ofEpochDay(TimeUnit.MICROSECONDS.toDays(receivedMicros))
                .plusDays(7);
        return stamp.dateIn(latest.getYear()).isAfter(latest) ? latest.getYear() - 1 : latest.getYear();
    }

    private static Instant instantOf(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
