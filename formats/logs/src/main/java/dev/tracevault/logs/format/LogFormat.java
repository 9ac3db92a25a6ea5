package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Entry;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A kind of log line, and the rows that it gives. Most formats implement {@link SimpleLogFormat} instead.
 *
 * <p>A format sees one line at a time. The caller reads the lines, parses syslog headers, works out years and zones,
 * and counts the records, in the same way for files, Spark's tasks and the collector. A format is serialised for those
 * tasks, so it should have no fields.
 */
public interface LogFormat extends Serializable {
    /** Empty for a format whose lines are syslog messages or journal entries. */
    default Optional<Syntax> ownSyntax() {
        return Optional.empty();
    }

    /** Returns what the entry says, or null if it belongs to another format. It is called on any thread, in any order. */
    @Nullable
    Meaning parse(Entry entry);

    /** Returns a decoder that passes its rows to {@code out}. */
    Decoder newDecoder(Consumer<LogRows> out);

    /** Whether a file's last line can be stored although it has no line end, and so may still be growing. */
    default boolean looksWhole(Meaning meaning, Entry entry) {
        return false;
    }

    /** Whether the word names one of this format's programs. Some loggers write a name with no colon after it. */
    default boolean isProgram(String word) {
        return false;
    }

    /** Whether the {@link Decorations} in a line are part of a value, and must therefore stay. */
    default boolean keepsDecorations(Meaning asWritten, Meaning cleaned) {
        return false;
    }

    /** Turns what {@link #parse} returned into rows. It is given each host's lines in order, on one thread at a time. */
    interface Decoder {
        void accept(Meaning meaning, Occurrence occurrence);

        /** Passes on every row that it has held back. More lines may follow, and must not repeat those rows. */
        default void flush() {}

        /** Passes on the host's held rows and forgets its lines, because the next line does not continue them. */
        default void restart(String host) {}
    }
}
