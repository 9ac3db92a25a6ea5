package dev.tracevault.logs.syslog;

import java.io.Serializable;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.concurrent.TimeUnit;

/**
 * A time as a log line wrote it.
 *
 * @param year {@link #UNSTATED} in a classic line
 * @param offsetSeconds from UTC, or {@link #UNSTATED}
 */
public record Timestamp(int year, int month, int day, long microOfDay, int offsetSeconds) implements Serializable {
    public static final int UNSTATED = Integer.MIN_VALUE;

    public static Timestamp ofEpochMicros(long micros) {
        long microsPerDay = 86_400_000_000L;
        LocalDate date = LocalDate.ofEpochDay(micros / microsPerDay);
        return new Timestamp(date.getYear(), date.getMonthValue(), date.getDayOfMonth(), micros % microsPerDay, 0);
    }

    /** Whether each field is within its range. The day may still be missing from its month. */
    public boolean isInRange() {
        return month >= 1
                && month <= 12
                && day >= 1
                && day <= 31
                && microOfDay >= 0
                && microOfDay < TimeUnit.DAYS.toMicros(1)
                && (!hasYear() || (year >= 0 && year <= 9999));
    }

    public boolean hasYear() {
        return year != UNSTATED;
    }

    public boolean hasOffset() {
        return offsetSeconds != UNSTATED;
    }

    public boolean existsIn(int someYear) {
        return day <= 28 || day <= Month.of(month).length(Year.isLeap(someYear));
    }

    /** In a year without 29 February, that day is taken for 1 March. */
    public LocalDate dateIn(int someYear) {
        return existsIn(someYear) ? LocalDate.of(someYear, month, day) : LocalDate.of(someYear, month + 1, 1);
    }
}
