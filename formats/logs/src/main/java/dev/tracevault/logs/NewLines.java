package dev.tracevault.logs;

import dev.tracevault.logs.message.Remark;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.Source;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts and decodes the lines of a log that are not in the vault yet. */
final class NewLines implements Consumer<Line> {
    private static final int MAX_TITLE_LINES = 10;

    private final LoginDecoder decoder;
    private final Source source;
    private final LogClock clock;
    private @Nullable Line begun;
    private boolean completedAttempt;
    private boolean belowTitle;

    /** {@code begun} is what an earlier ingest saw of the first line, if that was only half written. */
    NewLines(LoginDecoder decoder, Source source, LogClock clock, @Nullable Line begun) {
        this.decoder = decoder;
        this.source = source;
        this.clock = clock;
        this.begun = begun;
        this.belowTitle = source.startOffset() > 0;
    }

    @Override
    public void accept(Line line) {
        if (begun != null) {
            if (begun.entry() == null) {
                decoder.accept(line, source, clock);
                completedAttempt = !(line.meaning() instanceof Remark);
            }
            begun = null;
            return;
        }
        source.countRecords(1);
        belowTitle |= line.entry() != null;
        if (!belowTitle && line.mayBeTitle() && source.records() <= MAX_TITLE_LINES) {
            Remark.HEADING.countIn(source);
        } else {
            decoder.accept(line, source, clock);
        }
    }

    void finish() {
        // The completed line was counted when it was begun. But a source is remembered only if it has a record.
        if (completedAttempt && source.records() == 0) {
            source.countRecords(1);
        }
    }
}
