package dev.tracevault.logs.time;

import static dev.tracevault.logs.time.Days.MONTH;
import static dev.tracevault.logs.time.Days.YEAR;

import dev.tracevault.logs.syslog.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * Follows the dates of one host's yearless lines, as {@link Days}.
 *
 * <p>A machine without a battery-backed clock boots on a fixed date, and jumps to the real one once it has asked a time
 * server. That is no New Year. A boot at the epoch is recognised by its time; any other, by the return to the old date.
 *
 * <p>Only the first line of each date decides anything, since a cluster's driver sees no others.
 */
final class HostCalendar {
    /** How late a line from the old year may be written. */
    private static final int STRAGGLE_DAYS = 2;

    /** A step ahead of more than this is more likely a step back to last year's logs than a silence. */
    private static final int LEAP_DAYS = 9 * MONTH;

    /** A line of 1 January is taken for a boot only if the host has been silent for longer than this. */
    private static final int SILENCE_DAYS = 2 * MONTH;

    /**
     * A shorter silence is enough for a line in the first minutes of 1 January, since few real lines have such a time.
     */
    private static final int SHORT_SILENCE_DAYS = 14;

    private static final int BOOT_SECONDS = 300;

    /** A step of more than this, in either direction, may mean that the clock has lost its date. */
    private static final int JUMP_DAYS = 7;

    /** The longest step from one date to the next, which is from 28 February to 1 March. */
    private static final int NEXT_DAY = 4;

    private static final int NONE = -1;

    private record Jump(int fromDay, int toDay, int latestDayBefore) {}

    private final int firstDay;
    private int day;
    private int latestDay;
    private int unsetDayOfYear = NONE;
    private boolean mayHaveBegunUnset;
    private @Nullable Jump jump;
    private boolean leapt;
    private boolean sawUnsetClock;

    HostCalendar(int firstDay, Timestamp first) {
        this.firstDay = firstDay;
        this.day = firstDay;
        this.latestDay = firstDay;
        this.mayHaveBegunUnset = isJustAfterEpoch(first);
    }

    /** The day of the host's next line. */
    int dayOf(Timestamp stamp) {
        int dayOfYear = Days.inYear(stamp);
        int ahead = Days.until(day, dayOfYear);
        if (dayOfYear == unsetDayOfYear || isBoot(stamp, ahead)) {
            unsetDayOfYear = dayOfYear;
            sawUnsetClock = true;
            // Of the days with this date, take the latest one that is not in the future.
            return day + ahead - YEAR;
        }
        unsetDayOfYear = NONE;
        if (ahead > 0) {
            if (mayHaveBegunUnset && isFar(ahead)) {
                beginAgain(dayOfYear);
            } else {
                moveTo(dayOfYear);
            }
            mayHaveBegunUnset = false;
        }
        return day;
    }

    int firstDay() {
        return firstDay;
    }

    /** The day of the last line whose clock was set. */
    int day() {
        return day;
    }

    int latestDay() {
        return latestDay;
    }

    boolean leapt() {
        return leapt;
    }

    boolean sawUnsetClock() {
        return sawUnsetClock;
    }

    private static boolean isBoot(Timestamp stamp, int daysAhead) {
        if (isFar(daysAhead)) {
            return isJustAfterEpoch(stamp);
        }
        return daysAhead > SHORT_SILENCE_DAYS
                && daysAhead <= SILENCE_DAYS
                && Days.inYear(stamp) == 0
                && stamp.microOfDay() / 1_000_000 < BOOT_SECONDS;
    }

    private static boolean isFar(int daysAhead) {
        return daysAhead > SILENCE_DAYS && daysAhead < YEAR - STRAGGLE_DAYS;
    }

    /** The first hour of 1 January, or the first minutes after midnight UTC as a clock in another zone shows them. */
    private static boolean isJustAfterEpoch(Timestamp stamp) {
        long second = stamp.microOfDay() / 1_000_000;
        long hour = second / 3600;
        long sinceHalfHour = second % 1800;
        boolean isJustAfterHalfHour = sinceHalfHour > 0 && sinceHalfHour < BOOT_SECONDS;
        return switch (Days.inYear(stamp)) {
            case 0 -> hour == 0 || (hour <= 14 && isJustAfterHalfHour);
            case YEAR - 1 -> hour >= 13 && hour <= 21 && isJustAfterHalfHour;
            default -> false;
        };
    }

    /** The host's first lines were those of a boot, so this is its first real date. */
    private void beginAgain(int dayOfYear) {
        // A host that joins a shared log in December, with lines of 1 January, was put in the next year.
        boolean wasPutAhead = day >= YEAR && Days.inYear(day) == 0 && dayOfYear >= YEAR - MONTH;
        day += dayOfYear - Days.inYear(day) - (wasPutAhead ? YEAR : 0);
        latestDay = day;
    }

    private void moveTo(int dayOfYear) {
        int next = following(dayOfYear);
        if (Math.abs(next - day) > JUMP_DAYS) {
            if (jump != null && isReturn(jump, dayOfYear)) {
                next = jump.fromDay() + Days.until(jump.fromDay(), dayOfYear);
                latestDay = jump.latestDayBefore();
                jump = null;
            } else {
                leapt |= next - day > LEAP_DAYS;
                jump = new Jump(day, next, latestDay);
            }
        }
        day = next;
        latestDay = Math.max(latestDay, day);
    }

    /** Whether the date is the one before the jump, plus the time that the host has spent since. */
    private boolean isReturn(Jump last, int dayOfYear) {
        int daysSpent = Math.max(0, day - last.toDay());
        // A jump to New Year is almost surely a reset clock, so we allow for the host having been switched off for a
        // while.
        boolean wasAtNewYear = Days.inYear(last.toDay() + 1) <= 1 + STRAGGLE_DAYS;
        return daysSpent <= SILENCE_DAYS
                && Days.until(last.fromDay(), dayOfYear) <= daysSpent + (wasAtNewYear ? SILENCE_DAYS : NEXT_DAY);
    }

    private int following(int dayOfYear) {
        int step = dayOfYear - Days.inYear(day);
        if (step < -YEAR / 2) {
            return day + step + YEAR;
        }
        return step >= YEAR - STRAGGLE_DAYS ? day + step - YEAR : day + step;
    }
}
