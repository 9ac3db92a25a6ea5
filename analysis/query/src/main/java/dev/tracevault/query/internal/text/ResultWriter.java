package dev.tracevault.query.internal.text;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one result, row by row, in bounded memory. */
public interface ResultWriter {
    void row(List<? extends @Nullable Object> values) throws IOException;

    void finish() throws IOException;
}
