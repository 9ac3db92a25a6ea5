package dev.tracevault.cli.internal;

import dev.tracevault.query.internal.TimeRange;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The span of time that a query sees. */
final class TimeOptions {
    private static final Pattern AGO = Pattern.compile("(\\d{1,9})([smhdw])");
    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

    @Option(
            names = "--from",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            description =
                    "Only rows from this time on: 2026-01-05, 2026-01-05T09:30 (UTC unless it has an offset), or 2h for two hours ago.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", scope = ScopeType.INHERIT, description = "Only rows before this time.")
    private @Nullable String to;

    TimeRange range() {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant start = from == null ? null : parse("--from", from, now);
        Instant end = to == null ? null : parse("--to", to, now);
        if (start != null && end != null && !start.isBefore(end)) {
            throw new UsageException("--from (" + start + ") must be earlier than --to (" + end + ")");
        }
        return new TimeRange(start, end);
    }

    static Instant parse(String option, String text, Instant now) {
        try {
            Matcher ago = AGO.matcher(text);
            Instant time = ago.matches()
                    ? now.minus(unit(ago.group(2)).multipliedBy(Long.parseLong(ago.group(1))))
                    : absolute(text);
            if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
                throw new UsageException(option + " must be in the years 1 to 9999, not '" + text + "'");
            }
            return time;
        } catch (DateTimeException e) {
            throw new UsageException(
                    option + " takes a date (2026-01-05), a time (2026-01-05T09:30, with Z or +02:00 if"
                            + " you like) or an age (90s, 15m, 2h, 7d, 1w), not '" + text + "'");
        }
    }

    private static Instant absolute(String text) {
        String time = text.replace(' ', 'T').toUpperCase(Locale.ROOT);
        if (!time.contains("T")) {
            return LocalDate.parse(time).atStartOfDay(ZoneOffset.UTC).toInstant();
        }
        return ZonedDateTime.parse(time, DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC))
                .toInstant();
    }

    static Duration unit(String letter) {
        return switch (letter) {
            case "s" -> Duration.ofSeconds(1);
            case "m" -> Duration.ofMinutes(1);
            case "h" -> Duration.ofHours(1);
            case "d" -> Duration.ofDays(1);
            default -> Duration.ofDays(7);
        };
    }
}
