package dev.tracevault.logs.time;

import dev.tracevault.logs.syslog.Timestamp;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Counts the New Years that a log's yearless lines have passed. Each host has its own count, as logs get merged. */
final class YearCounter {
    private final Map<String, HostCalendar> calendars = new HashMap<>();
    private Map<String, Integer> assumedFirstDays = Map.of();
    private String previousHost = "";
    private @Nullable HostCalendar previous;

    /** Returns how many years after the first line this line is, or -1 for a late line from the year before. */
    int yearsOn(String host, Timestamp stamp) {
        if (previous == null || !host.equals(previousHost)) {
            previous = calendars.computeIfAbsent(host, name -> new HostCalendar(firstDayOf(name, stamp), stamp));
            previousHost = host;
        }
        return Days.yearsOn(previous.dayOf(stamp));
    }

    Map<String, Integer> firstDays() {
        return calendars.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, host -> host.getValue()
                .firstDay()));
    }

    void assumeFirstDays(Map<String, Integer> days) {
        assumedFirstDays = days;
    }

    /** The latest day of any line whose clock was set. */
    OptionalInt latestDay() {
        return calendars.values().stream().mapToInt(HostCalendar::latestDay).max();
    }

    boolean leapt() {
        return calendars.values().stream().anyMatch(HostCalendar::leapt);
    }

    boolean sawUnsetClock() {
        return calendars.values().stream().anyMatch(HostCalendar::sawUnsetClock);
    }

    Set<String> hosts() {
        return Set.copyOf(calendars.keySet());
    }

    /**
     * A new host's first day is taken to be near the previous line. The host either joins a log that several share, or
     * its own log was appended to another's.
     */
    private int firstDayOf(String host, Timestamp stamp) {
        Integer assumed = assumedFirstDays.get(host);
        if (assumed != null || previous == null) {
            return assumed == null ? Days.inYear(stamp) : assumed;
        }
        int previousDay = previous.day();
        int step = Days.inYear(stamp) - Days.inYear(previousDay);
        if (step <= Days.MONTH - Days.YEAR) {
            return previousDay + step + Days.YEAR;
        }
        boolean yearBefore = step >= Days.YEAR - Days.MONTH || (step > Days.YEAR / 2 && previousDay >= Days.YEAR);
        return yearBefore ? previousDay + step - Days.YEAR : previousDay + step;
    }
}
