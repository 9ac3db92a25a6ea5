package dev.tracevault.query.internal;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Limits every table to the rows whose {@code ts} is at or after {@code from} and before {@code to}. */
public record TimeRange(@Nullable Instant from, @Nullable Instant to) {
    public static final TimeRange ALL = new TimeRange(null, null);

    /** Throws {@link IllegalArgumentException}, whose message puts {@code prefix} before the names from and to. */
    public static TimeRange parse(String prefix, @Nullable String from, @Nullable String to) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant start = from == null ? null : TimeText.parse(prefix + "from", from, now);
        Instant end = to == null ? null : TimeText.parse(prefix + "to", to, now);
        if (start != null && end != null && !start.isBefore(end)) {
            throw new IllegalArgumentException(
                    prefix + "from (" + start + ") must be earlier than " + prefix + "to (" + end + ")");
        }
        return new TimeRange(start, end);
    }
}
