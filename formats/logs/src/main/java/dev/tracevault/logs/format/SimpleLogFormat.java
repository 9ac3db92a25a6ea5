package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Entry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A log format in which each line stands alone. */
public interface SimpleLogFormat extends LogFormat {
    /** How many rows one "last message repeated" line may stand for. A forged count could otherwise fill the disk. */
    int MAX_REPEATS = 1000;

    /** Whether the entry belongs to this format. */
    boolean accepts(Entry entry);

    /** Writes the entry's rows. It is called on any thread, in any order. */
    void write(Entry entry, LineRows rows);

    @Override
    default @Nullable Meaning parse(Entry entry) {
        return accepts(entry) ? Meaning.ACCEPTED : null;
    }

    @Override
    default Decoder newDecoder(Consumer<LogRows> out) {
        return (meaning, occurrence) -> out.accept(sink -> {
            LineRows rows = new LineRows(sink, occurrence);
            if (occurrence.times() > MAX_REPEATS) {
                rows.skip(LineNote.REPEATED_TOO_OFTEN.cause());
                return;
            }
            for (long time = 0; time < occurrence.times(); time++) {
                write(occurrence.entry(), rows);
            }
        });
    }
}
