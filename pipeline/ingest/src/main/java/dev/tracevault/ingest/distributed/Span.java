package dev.tracevault.ingest.distributed;

import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.model.Source;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a survey found out about the records that start within a split.
 *
 * @param start null if nothing in the split looked like a record
 * @param isLast whether the input ends in this split, cleanly or at damage
 * @param tiesInputs whether these records can change the rows of another file
 */
record Span(
        FileSplit split,
        @Nullable Mark start,
        Mark end,
        boolean isLast,
        @Nullable String damage,
        Source.Account account,
        boolean tiesInputs,
        PacketCounts packets)
        implements Serializable {
    /**
     * What the next split of a capture must know of this one.
     *
     * @param clockMicros the time of the last packet that has one, or -1
     * @param mergeNanos the latest time of any packet
     * @param drops the loss that the capture itself reports
     */
    record PacketCounts(long count, long clockMicros, long mergeNanos, DropCounts drops) implements Serializable {
        static final PacketCounts NONE = new PacketCounts(0, -1, 0, new DropCounts(0));
    }

    static Span none(FileSplit split) {
        return new Span(
                split, null, new Mark(0, ""), false, null, new Source(0, 0).account(), false, PacketCounts.NONE);
    }
}
