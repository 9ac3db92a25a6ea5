package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.model.Source;

/**
 * When a line was logged, and in which source.
 *
 * @param claimedMicros the time that the line gives, which differs from {@code micros} if the collector corrected it
 * @param times 1, or the count in a "last message repeated" line; {@code entry} is then the message that was repeated,
 *     unless that was a {@link Meaning.Note}
 * @param lineNumber may be {@link Source#NO_LINE}
 */
public record Occurrence(Entry entry, long micros, long claimedMicros, long times, Source source, long lineNumber) {
    /** The line that is being read in order. */
    public Occurrence(Entry entry, long micros, long claimedMicros, long times, Source source) {
        this(entry, micros, claimedMicros, times, source, source.lineNumber());
    }
}
