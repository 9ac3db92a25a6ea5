package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Entry;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The layout of lines that are not syslog messages.
 *
 * @param kind what the table {@code sources} calls a file of such lines
 * @param reader finds a line's time and host; it returns null for a line that has another layout. A time that
 *     is out of range, or a {@link java.time.DateTimeException}, counts the line as one whose date does not exist
 * @param keepsTrailingBlanks whether the reader is given the spaces at a line's end
 */
public record Syntax(String kind, Function<String, @Nullable Entry> reader, boolean keepsTrailingBlanks) {
    public Syntax(String kind, Function<String, @Nullable Entry> reader) {
        this(kind, reader, false);
    }
}
