package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.model.Content;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the records that start within a range of a capture, in order, a split at a time. */
public final class RangeReader {
    private static final int SPLIT_BYTES = 512 << 10;

    private final Content content;
    private final long endOffset;
    private final Split split = new Split();
    private Boundary next;
    private boolean begun;

    public RangeReader(Content content, Boundary start, long endOffset) {
        this.content = content;
        this.next = start;
        this.endOffset = endOffset;
    }

    /**
     * The first place in a range that looks like a record. The guess is confirmed only by reading up to it from a known
     * boundary.
     */
    public static Optional<Boundary> guess(Content content, long from, long to, Framing framing) {
        Split split = new Split();
        for (long offset = from; offset < to; offset += SPLIT_BYTES) {
            split.load(content, offset, SPLIT_BYTES);
            split.readFromGuess(framing);
            Optional<Boundary> found = split.first();
            if (found.isPresent()) {
                return found.filter(boundary -> boundary.offset() < to);
            }
        }
        return Optional.empty();
    }

    /**
     * Reads the next packets, which are valid until the next call. Returns null at the end of the range or of the
     * capture, or at damage.
     */
    public @Nullable PacketBatch read() {
        if (isLast() || next.offset() >= endOffset) {
            return null;
        }
        int length = (int) Math.min(SPLIT_BYTES, endOffset - next.offset());
        if (begun) {
            split.loadAfter(split, length);
        } else {
            split.load(content, next.offset(), length);
        }
        begun = true;
        split.readFrom(next);
        next = split.next();
        return split.packets();
    }

    /** Where the records read so far end. */
    public Boundary next() {
        return next;
    }

    /** Whether the capture has ended, cleanly or at damage. */
    public boolean isLast() {
        return begun && split.isLast();
    }

    public @Nullable String damage() {
        return split.damage();
    }
}
