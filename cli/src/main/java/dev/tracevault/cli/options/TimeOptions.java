package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.model.scope.TimeRange;
import dev.tracevault.model.scope.TimeText;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The span of time that a query sees. */
public final class TimeOptions {
    @Option(
            names = "--from",
            paramLabel = "TIME",
            scope = ScopeType.INHERIT,
            description =
                    "Only from this time on: 2026-01-05, 2026-01-05T09:30 (UTC unless it has an offset), or 2h for two hours ago.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", scope = ScopeType.INHERIT, description = "Only before this time.")
    private @Nullable String to;

    public TimeRange range() {
        return checked(() -> TimeRange.parse("--", from, to));
    }

    public static Instant parse(String option, String text, Instant now) {
        return checked(() -> TimeText.parse(option, text, now));
    }

    private static <T> T checked(Supplier<T> parsing) {
        try {
            return parsing.get();
        } catch (IllegalArgumentException e) {
            throw new UsageException(e.getMessage());
        }
    }
}
