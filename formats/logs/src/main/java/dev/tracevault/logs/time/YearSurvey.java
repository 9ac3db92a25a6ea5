package dev.tracevault.logs.time;

import dev.tracevault.logs.syslog.Timestamp;
import java.time.LocalDate;
import java.time.Year;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Looks through a log to find the year in which its yearless lines begin. */
public final class YearSurvey {
    /** A line may seem this far in the future because of its zone, or a clock that is a little ahead. */
    private static final int SLACK_DAYS = 2;

    private static final int MAX_YEARS_BETWEEN_LEAPS = 8;

    private final YearCounter counter = new YearCounter();
    private final Set<Integer> yearsOnWithLeapDay = new HashSet<>();
    private @Nullable Timestamp lastWithYear;

    public void add(String host, Timestamp stamp) {
        if (stamp.hasYear()) {
            lastWithYear = stamp;
            return;
        }
        int yearsOn = counter.yearsOn(host, stamp);
        if (stamp.month() == 2 && stamp.day() == 29) {
            yearsOnWithLeapDay.add(yearsOn);
        }
    }

    /**
     * The latest year that puts no line after the day the log was last written, nor long after its lines that have a
     * year, and in which every 29 February exists.
     *
     * @param first the first yearless line's time, in case the survey did not reach it
     */
    public int firstYear(Timestamp first, LocalDate written) {
        LocalDate limit = written.plusDays(SLACK_DAYS);
        if (lastWithYear != null) {
            LocalDate near = lastWithYear.dateIn(lastWithYear.year()).plusMonths(6);
            // A machine without a clock starts in 1970, or in 2000, which says nothing of the other lines.
            limit = near.isBefore(limit) && near.getYear() > 2000 ? near : limit;
        }
        int latestDay = counter.latestDay().orElse(Days.inYear(first));
        boolean isAfterLimit = Days.stampOf(latestDay).dateIn(limit.getYear()).isAfter(limit);
        int year = limit.getYear() - Days.yearsOn(latestDay) - (isAfterLimit ? 1 : 0);
        return IntStream.iterate(year, earlier -> earlier - 1)
                .limit(MAX_YEARS_BETWEEN_LEAPS)
                .filter(candidate -> yearsOnWithLeapDay.stream().allMatch(on -> Year.isLeap(candidate + on)))
                .findFirst()
                .orElse(year);
    }
}
