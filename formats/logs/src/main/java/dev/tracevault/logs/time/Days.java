package dev.tracevault.logs.time;

import dev.tracevault.logs.syslog.Timestamp;

/**
 * Numbers the days of yearless lines, from 1 January of the log's first year. Every month has 31, which keeps their
 * order in any year.
 */
final class Days {
    static final int MONTH = 31;
    static final int YEAR = 12 * MONTH;

    private Days() {}

    static int inYear(Timestamp stamp) {
        return (stamp.month() - 1) * MONTH + stamp.day() - 1;
    }

    static int inYear(int day) {
        return Math.floorMod(day, YEAR);
    }

    static int yearsOn(int day) {
        return Math.floorDiv(day, YEAR);
    }

    /** How far the next such day of the year is; 0 if it is this one. */
    static int until(int day, int dayOfYear) {
        return inYear(dayOfYear - day);
    }

    /** The day's midnight, without a year. */
    static Timestamp stampOf(int day) {
        return new Timestamp(
                Timestamp.UNSTATED, inYear(day) / MONTH + 1, inYear(day) % MONTH + 1, 0, Timestamp.UNSTATED);
    }
}
