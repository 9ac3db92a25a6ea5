package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.model.Content;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The decoded records that start within one byte range of a capture. The object is reused for later ranges. */
public final class Split {
    /** A guess needs this many plausible records in a row. */
    private static final int RUN_LENGTH = 3;

    private final Window window = new Window();
    private final PacketBatch packets = new PacketBatch();
    private final PacketDecoder decoder = new PacketDecoder();
    private long limit;
    private @Nullable Boundary first;
    private @Nullable String damage;
    private boolean last;
    private Boundary next = CaptureFormat.PCAP.start();

    public void load(Content content, long offset, int length) {
        window.load(content, offset, length);
        limit = offset + length;
        first = null;
    }

    /** Loads the range that starts where another split's records ended. */
    public void loadAfter(Split previous, int length) {
        window.loadAfter(previous.window, length);
        limit = window.offset() + length;
        first = null;
    }

    /** Reads from the first place that looks like a record, if there is one. Check the guess with {@link #startsAt}. */
    public void readFromGuess(Framing framing) {
        for (int at = 0; at < window.length(); at++) {
            if (startsRun(framing, at)) {
                readFrom(new Boundary(window.offset() + at, framing));
                return;
            }
        }
    }

    /** Where the split's first record starts. Empty if nothing in the split looked like a record. */
    public Optional<Boundary> first() {
        return Optional.ofNullable(first);
    }

    public boolean startsAt(Boundary boundary) {
        return boundary.equals(first);
    }

    /** Reads from a boundary within the split. */
    public void readFrom(Boundary boundary) {
        first = boundary;
        damage = null;
        packets.clear();
        window.seek(boundary.offset());
        Framing framing = boundary.framing();
        try {
            while (window.offset() < limit && !window.atEnd()) {
                framing = framing.readRecord(window, packets);
            }
        } catch (DamagedRecordException e) {
            damage = "at offset " + window.offset() + ", " + e.getMessage();
        }
        last = window.offset() < limit;
        next = new Boundary(window.offset(), framing);
        for (int index = 0; index < packets.size(); index++) {
            decoder.decode(packets.get(index));
        }
    }

    public PacketBatch packets() {
        return packets;
    }

    /** The offset from which records belong to later splits. */
    public long limit() {
        return limit;
    }

    /** Where this split's records end. */
    public Boundary next() {
        return next;
    }

    /** Whether the capture ends within this split, cleanly or at damage. */
    public boolean isLast() {
        return last;
    }

    public @Nullable String damage() {
        return damage;
    }

    private boolean startsRun(Framing framing, int start) {
        int at = start;
        for (int count = 0; count < RUN_LENGTH && at < window.length(); count++) {
            int length = framing.plausibleLength(window, at);
            if (length == 0) {
                return false;
            }
            at += length;
        }
        return true;
    }
}
