package dev.tracevault.collector;

import dev.tracevault.collector.spool.SpoolRecord;
import java.io.IOException;
import java.util.stream.Stream;

/**
 * Feeds one kind of received record to the decoder that an ingest of a file would use, roll after roll. There is one for
 * each way in which data arrives: datagrams of flows, lines of logs, and packets. None of them knows any format.
 */
interface LiveDecoder {
    /** Is given every record of the saved state before the first roll, and takes those that are its own. */
    void restore(SpoolRecord record);

    void begin(Roll roll);

    /**
     * Writes all that it can, and returns the state from which a new decoder would go on without losing or repeating a row.
     *
     * @param isLast whether the collector is stopping
     */
    Stream<SpoolRecord> end(long nowMicros, boolean isLast) throws IOException;
}
