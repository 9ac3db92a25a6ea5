package dev.tracevault.ingest.spread;

import dev.tracevault.capture.PacketSequencer;
import dev.tracevault.capture.framing.Boundary;
import dev.tracevault.capture.framing.FramingText;
import dev.tracevault.capture.framing.RangeReader;
import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.ingest.ExportSpotter;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.spread.Boundaries.Mark;
import dev.tracevault.ingest.spread.Boundaries.Span;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.util.Optional;

/**
 * Finds and counts the packets of a capture's piece.
 *
 * @param known a boundary in the piece or before it
 * @param startOffset packets before it are in the vault already
 */
record CaptureSurveyor(Mark known, long startOffset) implements Spread.Surveyor<Span> {
    static Mark markOf(Boundary boundary) {
        return new Mark(boundary.offset(), FramingText.of(boundary.framing()));
    }

    static Boundary boundaryOf(Mark mark) {
        return new Boundary(mark.offset(), FramingText.parse(mark.state()));
    }

    @Override
    public Span survey(Content content, Piece piece) {
        Optional<Boundary> start =
                known.offset() >= piece.from() ? Optional.of(boundaryOf(known)) : guess(content, piece);
        if (start.isEmpty()) {
            return Span.none(piece);
        }
        Source source = new Source(0, startOffset);
        PacketSequencer sequencer =
                PacketSequencer.leavingFragments(piece.from() == 0 ? ExportSpotter::spot : packet -> {}, -1);
        sequencer.begin(source);
        DropCounts drops = new DropCounts(startOffset);
        RangeReader reader = new RangeReader(content, start.get(), piece.to());
        for (PacketBatch batch = reader.read(); batch != null; batch = reader.read()) {
            sequencer.accept(batch);
            batch.drops().countIn(drops);
        }
        return new Span(
                piece,
                markOf(start.get()),
                markOf(reader.next()),
                reader.isLast(),
                reader.damage(),
                sequencer.count(),
                sequencer.clockMicros(),
                source.account(),
                sequencer.mergeNanos(),
                drops);
    }

    private Optional<Boundary> guess(Content content, Piece piece) {
        Boundary earlier = boundaryOf(known);
        if (earlier.offset() == 0) {
            RangeReader head = new RangeReader(content, earlier, Input.HEAD_BYTES);
            head.read();
            earlier = head.next();
        }
        return RangeReader.guess(content, piece.from(), Math.min(piece.to(), content.size()), earlier.framing());
    }
}
