package dev.tracevault.capture.extract;

import dev.tracevault.capture.PacketSequencer;
import dev.tracevault.capture.framing.RangeReader;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.model.TracevaultException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of several captures as one stream of packets. Each source keeps its own order, and sources that overlap,
 * as a tap's two do, are merged by time.
 */
final class MergedRuns {
    private final PriorityQueue<SourceCursor> cursors = new PriorityQueue<>(
            Comparator.comparingLong(SourceCursor::nextMicros).thenComparingInt(cursor -> cursor.sourceIndex));
    private long clockMicros;

    private MergedRuns() {}

    /**
     * Passes every packet of the runs to the action, during which call alone the packet is valid. {@code sources} gives
     * the source to set in each run's packets.
     */
    static void forEach(List<Selection.Run> runs, List<Source> sources, Consumer<Packet> action) throws IOException {
        MergedRuns merged = new MergedRuns();
        Map<Long, SourceCursor> bySource = new HashMap<>();
        for (int index = 0; index < runs.size(); index++) {
            Selection.Run run = runs.get(index);
            bySource.computeIfAbsent(run.sourceId(), unused -> merged.new SourceCursor(bySource.size()))
                    .unread
                    .add(Map.entry(run, sources.get(index)));
        }
        merged.cursors.addAll(bySource.values());
        try {
            merged.drain(action);
        } finally {
            for (SourceCursor cursor : bySource.values()) {
                cursor.closeRun();
            }
        }
    }

    private void drain(Consumer<Packet> action) throws IOException {
        for (SourceCursor cursor = cursors.poll(); cursor != null; cursor = cursors.poll()) {
            Packet packet = cursor.ready.poll();
            if (packet != null) {
                clockMicros = packet.timeMicros;
                action.accept(packet);
            }
            if (cursor.refill()) {
                cursors.add(cursor);
            }
        }
    }

    /** The reading position in one source. It opens no file until the merge reaches that source's first packet. */
    private final class SourceCursor {
        final int sourceIndex;
        final Deque<Map.Entry<Selection.Run, Source>> unread = new ArrayDeque<>();
        final Deque<Packet> ready = new ArrayDeque<>();
        private @Nullable OpenRun open;

        SourceCursor(int sourceIndex) {
            this.sourceIndex = sourceIndex;
        }

        long nextMicros() {
            if (!ready.isEmpty()) {
                return ready.element().timeMicros;
            }
            RecordRange first = unread.element().getKey().range();
            return first.firstMicros() > first.lastMicros() ? 0 : first.firstMicros();
        }

        /** Returns whether there is another packet. */
        boolean refill() throws IOException {
            while (ready.isEmpty() && (open != null || !unread.isEmpty())) {
                OpenRun run = open == null ? openNext() : open;
                open = run;
                PacketBatch batch = run.reader().read();
                if (batch == null) {
                    closeRun();
                } else if (run.reader().damage() != null) {
                    throw new TracevaultException("cannot read the evidence of source " + run.sourceId() + ": "
                            + run.reader().damage());
                } else {
                    run.sequencer().accept(batch);
                }
            }
            return !ready.isEmpty();
        }

        void closeRun() throws IOException {
            OpenRun closing = open;
            open = null;
            if (closing != null && closing.content() instanceof Closeable file) {
                file.close();
            }
        }

        private OpenRun openNext() throws IOException {
            Map.Entry<Selection.Run, Source> next = unread.remove();
            RecordRange range = next.getKey().range();
            PacketSequencer sequencer = PacketSequencer.leavingFragments(ready::add, clockMicros);
            sequencer.begin(next.getValue());
            Content content = next.getKey().opener().open(range.start().offset());
            return new OpenRun(
                    next.getKey().sourceId(),
                    content,
                    new RangeReader(content, range.start(), range.endOffset()),
                    sequencer);
        }
    }

    private record OpenRun(long sourceId, Content content, RangeReader reader, PacketSequencer sequencer) {}
}
