package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Entry;
import org.jspecify.annotations.Nullable;

/**
 * One line of a log, parsed without regard to any other line.
 *
 * @param entry null if the line has no time, in which case its meaning is a {@link Meaning.Note}
 * @param format the format that understood the entry, if any did
 * @param kind what the table {@code sources} calls a log that begins with such a line
 * @param mayBeTitle whether the line should be taken for a title if it comes before the log's first entry
 */
public record Line(
        @Nullable Entry entry, @Nullable LogFormat format, Meaning meaning, String kind, boolean mayBeTitle) {

    /** The kind of syslog messages and journal entries, and of a line that nothing understands. */
    public static final String SYSLOG = "syslog";

    public Line(Entry entry, @Nullable LogFormat format, Meaning meaning) {
        this(entry, format, meaning, SYSLOG, false);
    }

    public static Line withoutEntry(Meaning.Note why) {
        return new Line(null, null, why, SYSLOG, false);
    }

    public boolean isSyslog() {
        return kind.equals(SYSLOG);
    }

    public Line withEntry(Entry other) {
        return new Line(other, format, meaning, kind, mayBeTitle);
    }
}
