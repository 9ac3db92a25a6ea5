package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Entry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One line of a log, parsed without regard to any other line.
 *
 * @param entry null if the line has no time, in which case its meaning is a {@link Meaning.Note}
 * @param format the format that understood the entry, if any did
 * @param mayBeTitle whether the line should be taken for a title if it comes before the log's first entry
 */
public record Line(@Nullable Entry entry, @Nullable LogFormat format, Meaning meaning, boolean mayBeTitle) {
    public Line(Entry entry, @Nullable LogFormat format, Meaning meaning) {
        this(entry, format, meaning, false);
    }

    public static Line withoutEntry(Meaning.Note why) {
        return new Line(null, null, why, false);
    }

    /** Empty for a syslog message or a journal entry, and for a line that has no time. */
    public Optional<Syntax> ownSyntax() {
        return format == null ? Optional.empty() : format.ownSyntax();
    }
}
