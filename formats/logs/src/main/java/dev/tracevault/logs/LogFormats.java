package dev.tracevault.logs;

import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.logins.LoginFormat;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The log formats to read. A line goes to the first one that accepts it. */
public record LogFormats(List<LogFormat> all) implements Serializable {
    /** What the table {@code sources} calls a file of syslog messages or journal entries. */
    public static final String SYSLOG = "syslog";

    /** Logins come last, because that format accepts every syslog message, if only to count it. */
    public static final LogFormats BUILT_IN = new LogFormats(List.of(
            // Add a new format here.
            new LoginFormat()));

    /** Whether the table {@code sources} could call a file of these formats by this name. */
    public boolean hasKind(String kind) {
        return kind.equals(SYSLOG)
                || all.stream().flatMap(format -> format.ownSyntax().stream()).anyMatch(syntax -> syntax.kind()
                        .equals(kind));
    }

    /** Returns these formats with another in front. */
    public LogFormats with(LogFormat format) {
        return new LogFormats(Stream.concat(Stream.of(format), all.stream()).toList());
    }
}
