package dev.tracevault.logs;

import dev.tracevault.logs.message.Meaning;
import dev.tracevault.logs.syslog.Entry;
import org.jspecify.annotations.Nullable;

/**
 * One line of a log, read without regard to any other, and so on any thread.
 *
 * @param entry null if the line has no time, in which case its meaning is a remark
 * @param mayBeTitle whether it is a title if it comes before the first entry
 */
public record Line(@Nullable Entry entry, Meaning meaning, boolean mayBeTitle) {
    public Line(@Nullable Entry entry, Meaning meaning) {
        this(entry, meaning, false);
    }
}
