package dev.tracevault.ingest.distributed;

import dev.tracevault.capture.PacketSequencer;
import dev.tracevault.capture.framing.Boundary;
import dev.tracevault.capture.framing.FramingText;
import dev.tracevault.capture.framing.RangeReader;
import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.ingest.format.ExportSpotter;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.util.Optional;

/**
 * Finds and counts the packets in one split of a capture.
 *
 * @param known a record boundary in the split or before it
 * @param startOffset packets before this offset are in the vault already
 */
record CaptureSurveyor(Mark known, long startOffset) implements Cluster.Surveyor<Span> {
    static Mark markOf(Boundary boundary) {
        return new Mark(boundary.offset(), FramingText.of(boundary.framing()));
    }

    static Boundary boundaryOf(Mark mark) {
        return new Boundary(mark.offset(), FramingText.parse(mark.state()));
    }

    @Override
    public Span survey(Input input, Content content, FileSplit split) {
        Optional<Boundary> start =
                known.offset() >= split.from() ? Optional.of(boundaryOf(known)) : guess(content, split);
        if (start.isEmpty()) {
            return Span.none(split);
        }
        Source source = new Source(0, startOffset);
        PacketSequencer sequencer =
                PacketSequencer.leavingFragments(split.from() == 0 ? ExportSpotter::spot : packet -> {}, -1);
        sequencer.begin(source);
        DropCounts drops = new DropCounts(startOffset);
        RangeReader reader = new RangeReader(content, start.get(), split.to());
        for (PacketBatch batch = reader.read(); batch != null; batch = reader.read()) {
            sequencer.accept(batch);
            batch.drops().countIn(drops);
        }
        return new Span(
                split,
                markOf(start.get()),
                markOf(reader.next()),
                reader.isLast(),
                reader.damage(),
                source.account(),
                false,
                new Span.PacketCounts(sequencer.count(), sequencer.clockMicros(), sequencer.mergeNanos(), drops));
    }

    private Optional<Boundary> guess(Content content, FileSplit split) {
        Boundary earlier = boundaryOf(known);
        if (earlier.offset() == 0) {
            RangeReader head = new RangeReader(content, earlier, Input.HEAD_BYTES);
            head.read();
            earlier = head.next();
        }
        return RangeReader.guess(content, split.from(), Math.min(split.to(), content.size()), earlier.framing());
    }
}
