package dev.tracevault.logs.format;

import dev.tracevault.model.RowSink;

/** Rows that are decided but not yet written. Writing is the costly part, so it is left to any thread that is free. */
public interface LogRows {
    void writeTo(RowSink sink);
}
