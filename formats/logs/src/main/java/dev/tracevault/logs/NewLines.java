package dev.tracevault.logs;

import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.LineNote;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.Source;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts and decodes the lines of a log that are not in the vault yet. */
final class NewLines implements Consumer<Line> {
    private static final int MAX_TITLE_LINES = 10;

    private final LogDecoder decoder;
    private final Source source;
    private final LogClock clock;
    private @Nullable Line unfinished;
    private boolean completedEvent;
    private boolean belowTitle;

    /** If an earlier ingest saw the first line half written, {@code unfinished} is what it saw. */
    NewLines(LogDecoder decoder, Source source, LogClock clock, @Nullable Line unfinished) {
        this.decoder = decoder;
        this.source = source;
        this.clock = clock;
        this.unfinished = unfinished;
        this.belowTitle = source.startOffset() > 0;
    }

    @Override
    public void accept(Line line) {
        if (unfinished != null) {
            if (unfinished.entry() == null) {
                decoder.accept(line, source, clock);
                completedEvent = !(line.meaning() instanceof Meaning.Note);
            }
            unfinished = null;
            return;
        }
        source.countRecords(1);
        belowTitle |= line.entry() != null;
        if (!belowTitle && line.mayBeTitle() && source.records() <= MAX_TITLE_LINES) {
            LineNote.HEADING.countAsLineIn(source);
        } else {
            decoder.accept(line, source, clock);
        }
    }

    void finish() {
        // The earlier ingest has counted the line that is now complete. It is counted again here only because a source
        // without records is not stored.
        if (completedEvent && source.records() == 0) {
            source.countRecords(1);
        }
    }
}
