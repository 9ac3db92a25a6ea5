package dev.tracevault.logs.format;

import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Auth;

/** Where a {@link SimpleLogFormat} writes the rows of one line. */
public final class LineRows {
    private final RowSink sink;
    private final Occurrence occurrence;
    private boolean isSkipped;

    LineRows(RowSink sink, Occurrence occurrence) {
        this.sink = sink;
        this.occurrence = occurrence;
    }

    /** Begins a row that has the line's time and source. The caller sets the other columns, and ends the row. */
    public RowWriter begin(Table table) {
        RowWriter row = sink.writer(table);
        row.begin(occurrence.micros(), occurrence.source().id());
        if (occurrence.claimedMicros() != occurrence.micros()) {
            table.column(Auth.CLAIMED_TS.name()).ifPresent(column -> row.setLong(column, occurrence.claimedMicros()));
        }
        return row;
    }

    /** Counts the line as one that could not be decoded. The cause is stored in clear, so it must not quote the line. */
    public void skip(String cause) {
        // A line that stands for repeats of a message is still one record.
        if (!isSkipped) {
            occurrence.source().skipLine(cause, occurrence.lineNumber());
        }
        isSkipped = true;
    }
}
