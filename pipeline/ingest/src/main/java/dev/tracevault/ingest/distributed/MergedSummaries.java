package dev.tracevault.ingest.distributed;

import dev.tracevault.capture.MergeOrder;
import dev.tracevault.capture.packet.Summaries;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Reads packet summaries in {@link MergeOrder}. Each parcel holds summaries from one file, and parcels arrive in the
 * order of their first packets, so only one parcel of each overlapping file is in memory.
 */
final class MergedSummaries {
    /** A packet's place in the order. */
    record Place(int round, long mergeNanos, int capture, long offset) implements Serializable {
        static final Place END = new Place(Integer.MAX_VALUE, 0, 0, 0);

        /** Returns the place of the next summary in the buffer. */
        static Place of(ByteBuffer in, List<PacketShuffle.Capture> captures) {
            int capture = Summaries.peekSource(in);
            return new Place(
                    captures.get(capture).round(), Summaries.peekMergeNanos(in), capture, Summaries.peekOffset(in));
        }

        List<Long> asOrder() {
            return List.of((long) round, mergeNanos, (long) capture, offset);
        }

        boolean isAfter(Place other) {
            return ORDER.compare(this, other) > 0;
        }
    }

    private static final Comparator<Place> ORDER = Comparator.comparingInt(Place::round)
            .thenComparingLong(Place::mergeNanos)
            .thenComparingInt(Place::capture)
            .thenComparingLong(Place::offset);

    /** The rest of a parcel, and the place of its first summary. */
    record Next(Place place, ByteBuffer in) {}

    private final Iterator<Serializable> parcels;
    private final List<PacketShuffle.Capture> captures;
    private final Queue<Next> begun = new PriorityQueue<>(Comparator.comparing(Next::place, ORDER));
    private @Nullable Next unbegun;
    private @Nullable Next current;

    MergedSummaries(Iterator<Serializable> parcels, List<PacketShuffle.Capture> captures) {
        this.parcels = parcels;
        this.captures = captures;
        this.unbegun = nextParcel();
    }

    /** Returns null at the end. The caller must read exactly one summary from the buffer. */
    @Nullable
    Next next() {
        if (current != null && current.in().hasRemaining()) {
            begun.add(at(current.in()));
        }
        if (unbegun != null && (begun.isEmpty() || begun.element().place().isAfter(unbegun.place()))) {
            current = unbegun;
            unbegun = nextParcel();
        } else {
            current = begun.poll();
        }
        return current;
    }

    private @Nullable Next nextParcel() {
        return parcels.hasNext() ? at(ByteBuffer.wrap((byte[]) parcels.next())) : null;
    }

    private Next at(ByteBuffer in) {
        return new Next(Place.of(in, captures), in);
    }
}
