package dev.tracevault.text;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads dates and times as programs and spreadsheets spell them. The two orders differ only on dates such as
 * 01/02/2026.
 */
public enum DateOrder {
    DAY_FIRST,
    MONTH_FIRST;

    private static final String TIME = "(?:(?:T|,? +)(?<hour>\\d\\d?):(?<minute>\\d\\d)"
            + "(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?(?:\\h?(?<half>[AP])M)?"
            + " ?(?<offset>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";

    /** A year of two digits counts only if a time follows, since 1/2/24 alone is as likely a switch port as a date. */
    private static final String YEAR = "(?<year>\\d{4}|\\d\\d(?=,? \\d))";

    private static final Pattern EITHER_ORDER = spelling("(?<day>\\d\\d?)[/-](?<month>\\d\\d?)[/-]" + YEAR);

    private static final List<Pattern> SPELLINGS = List.of(
            spelling("(?<year>\\d{4})[/.-](?<month>\\d\\d?)[/.-](?<day>\\d\\d?)"),
            spelling("(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\." + YEAR),
            spelling("(?<day>\\d\\d?)[ -](?<month>[a-z]{3,9})\\.?[ -](?<year>\\d{4}|\\d\\d)"),
            spelling("(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?),? (?<year>\\d{4})"),
            EITHER_ORDER);

    /** Returns null unless the text is a date that exists. {@code zone} is for a time that has no offset. */
    public @Nullable Instant parse(String text, ZoneId zone) {
        for (Pattern spelling : SPELLINGS) {
            Matcher parts = spelling.matcher(text);
            if (parts.matches()) {
                try {
                    String offset = parts.group("offset");
                    return date(parts, this == MONTH_FIRST && spelling.equals(EITHER_ORDER))
                            .atTime(time(parts))
                            .atZone(offset == null ? zone : ZoneId.of(offset.toUpperCase(Locale.ROOT)))
                            .toInstant();
                } catch (DateTimeException e) {
                    return null;
                }
            }
        }
        return null;
    }

    /** Whether the order can matter to this text. */
    public static boolean mattersTo(String text) {
        return EITHER_ORDER.matcher(text).matches();
    }

    private static Pattern spelling(String date) {
        return Pattern.compile(date + TIME, Pattern.CASE_INSENSITIVE);
    }

    private static LocalDate date(Matcher parts, boolean swapped) {
        int year = Integer.parseInt(parts.group("year"));
        if (parts.group("year").length() == 2) {
            year += year < 70 ? 2000 : 1900;
        }
        int month = month(parts.group("month"));
        int day = Integer.parseInt(parts.group("day"));
        return swapped ? LocalDate.of(year, day, month) : LocalDate.of(year, month, day);
    }

    /** Returns 0 for a word that is no month. */
    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
                .mapToInt(Month::getValue)
                .findFirst()
                .orElse(0);
    }

    private static LocalTime time(Matcher parts) {
        int hour = numberOrZero(parts.group("hour"));
        String half = parts.group("half");
        if (half != null && hour <= 12) {
            hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
        }
        String fraction = parts.group("fraction");
        int nanos = fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
        return LocalTime.of(hour, numberOrZero(parts.group("minute")), numberOrZero(parts.group("second")), nanos);
    }

    private static int numberOrZero(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
