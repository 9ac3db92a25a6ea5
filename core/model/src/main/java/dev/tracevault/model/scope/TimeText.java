package dev.tracevault.model.scope;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dates, times and ages. */
public final class TimeText {
    private static final Pattern LENGTH = Pattern.compile("(\\d{1,9})([smhdw])");
    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

    private TimeText() {}

    /**
     * Parses a date, a time or an age. If the text is none of them, throws an {@link IllegalArgumentException} that
     * names the option.
     */
    public static Instant parse(String option, String text, Instant now) {
        try {
            Instant time = duration(text).map(now::minus).orElseGet(() -> absolute(text));
            if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
                throw new IllegalArgumentException(option + " must be in the years 1 to 9999, not '" + text + "'");
            }
            return time;
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    option + " takes a date (2026-01-05), a time (2026-01-05T09:30, with Z or +02:00 if"
                            + " you like) or an age (90s, 15m, 2h, 7d, 1w), not '" + text + "'");
        }
    }

    /**
     * Parses a date or a time, which is in UTC unless it has an offset. Throws {@link DateTimeException} on other text.
     */
    public static Instant absolute(String text) {
        String time = text.replace(' ', 'T').toUpperCase(Locale.ROOT);
        if (!time.contains("T")) {
            return LocalDate.parse(time).atStartOfDay(ZoneOffset.UTC).toInstant();
        }
        return ZonedDateTime.parse(time, DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC))
                .toInstant();
    }

    /** A length of time such as {@code 90s} or {@code 1w}. */
    public static Optional<Duration> duration(String text) {
        return Optional.of(LENGTH.matcher(text)).filter(Matcher::matches).map(parts -> unit(parts.group(2))
                .multipliedBy(Long.parseLong(parts.group(1))));
    }

    private static Duration unit(String letter) {
        return switch (letter) {
            case "s" -> Duration.ofSeconds(1);
            case "m" -> Duration.ofMinutes(1);
            case "h" -> Duration.ofHours(1);
            case "d" -> Duration.ofDays(1);
            default -> Duration.ofDays(7);
        };
    }
}
