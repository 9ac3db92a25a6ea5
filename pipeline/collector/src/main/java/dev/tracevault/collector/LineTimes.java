package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.collector.spool.Received;
import dev.tracevault.ingest.LocalTimes;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Stamp;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.IpAddress;
import java.nio.ByteBuffer;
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
final class LineTimes {
    private static final long HOUR_MICROS = TimeUnit.HOURS.toMicros(1);

    /** Counts a followed file's New Years from the year that the user gave, as an ingest does. */
    private final class FileYears {
        LogClock clock;
        String lastHost = "";
        long lastMicros = LogClock.NO_SUCH_TIME;

        FileYears(int firstYear) {
            clock = new LogClock(zone, first -> firstYear);
        }

        /** Goes on from one line, and forgets the others. */
        void resume(String host, long micros) {
            LocalDate date = LocalDate.ofInstant(instantOf(micros), zone);
            clock = new LogClock(zone, first -> date.getYear());
            long microOfDay = instantOf(micros).atZone(zone).toLocalTime().toNanoOfDay() / 1000;
            clock.micros(
                    host,
                    new Stamp(Stamp.UNSTATED, date.getMonthValue(), date.getDayOfMonth(), microOfDay, Stamp.UNSTATED));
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

    LineTimes(LocalTimes stated) {
        this.zone = stated.zoneOrUtc();
        this.isZoneStated = stated.zone() != null;
        this.statedYear = stated.year();
    }

    /** Call it once for each line, in order. Returns {@link LogClock#NO_SUCH_TIME} for a date that does not exist. */
    long next(Received record, Entry entry) {
        Integer year = statedYear;
        return record.kind() == Received.Kind.LINES && year != null
                ? files.computeIfAbsent(record.name(), name -> new FileYears(year))
                        .micros(entry)
                : nearArrival(entry, record.micros());
    }

    /** The time of a line by itself. */
    long nearArrival(Entry entry, long receivedMicros) {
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

    /** Null if the time is not to be compared with the arrival. */
    @Nullable
    Stamping stampingOf(Stamp stamp, @Nullable IpAddress sender) {
        if (sender == null) {
            return stamp.hasOffset() || isZoneStated || statedYear != null ? null : Stamping.FOLLOWED;
        }
        if (stamp.hasOffset()) {
            return Stamping.WITH_ZONE;
        }
        return isZoneStated ? Stamping.IN_STATED_ZONE : Stamping.LOCAL;
    }

    /** Frees what it keeps for each host of each file. */
    void forgetHosts() {
        state().toList().forEach(this::restore);
    }

    Stream<Received> state() {
        return files.entrySet().stream()
                .filter(file -> file.getValue().lastMicros != LogClock.NO_SUCH_TIME)
                .map(file -> new Received(
                        Received.Kind.FOLLOWED_YEAR,
                        0,
                        null,
                        file.getKey(),
                        statedYear == null ? 0 : statedYear,
                        file.getValue().lastMicros,
                        ByteBuffer.wrap(file.getValue().lastHost.getBytes(UTF_8))));
    }

    /** If the user now gives another year, that is the year of the next line. */
    void restore(Received record) {
        if (statedYear != null && statedYear == record.number()) {
            FileYears years = new FileYears(statedYear);
            years.resume(record.text(), record.extra());
            files.put(record.name(), years);
        }
    }

    /** A line is at most a few days ahead of our clock, but a followed file may begin long ago. */
    private static int nearestYear(Stamp stamp, long receivedMicros) {
        LocalDate latest = LocalDate.ofEpochDay(TimeUnit.MICROSECONDS.toDays(receivedMicros))
                .plusDays(7);
        return stamp.dateIn(latest.getYear()).isAfter(latest) ? latest.getYear() - 1 : latest.getYear();
    }

    private static Instant instantOf(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
