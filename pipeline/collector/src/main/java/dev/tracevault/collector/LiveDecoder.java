package dev.tracevault.collector;

import dev.tracevault.collector.spool.Received;
import java.io.IOException;
import java.util.stream.Stream;

/** Decodes one kind of record, roll after roll. */
interface LiveDecoder {
    /** Takes a record of the saved state, before the first roll. */
    void restore(Received record);

    void begin(Roll roll);

    void accept(Received record);

    /**
     * Writes all that it can, and returns the state from which a new decoder would go on without losing or repeating a row.
     *
     * @param isLast whether the collector is stopping
     */
    Stream<Received> end(long nowMicros, boolean isLast) throws IOException;
}
