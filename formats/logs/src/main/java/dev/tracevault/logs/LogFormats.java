package dev.tracevault.logs;

import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.logins.LoginFormat;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The log formats to read. A line goes to the first one that accepts it. */
public record LogFormats(List<LogFormat> all) implements Serializable {
    /** Logins come last, because that format accepts every syslog message, if only to count it. */
    public static final LogFormats BUILT_IN = new LogFormats(List.of(
            // Add a new format here.
            new LoginFormat()));

    /** Returns these formats with another in front. */
    public LogFormats with(LogFormat format) {
        return new LogFormats(Stream.concat(Stream.of(format), all.stream()).toList());
    }
}
