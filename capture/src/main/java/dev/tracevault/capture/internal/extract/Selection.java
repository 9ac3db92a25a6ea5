package dev.tracevault.capture.internal.extract;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.internal.PacketSequencer;
import dev.tracevault.capture.internal.framing.RangeReader;
import dev.tracevault.capture.internal.packet.Packet;
import dev.tracevault.capture.internal.packet.PacketBatch;
import dev.tracevault.model.internal.Content;
import dev.tracevault.model.internal.Source;
import dev.tracevault.model.internal.TracevaultException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Some packets of some captures. They are read twice, first to choose and then to copy, because a fragment's connection
 * is known only once its datagram is whole.
 */
public final class Selection {
    /** Lends a capture's content, from an offset on, to an action. */
    public interface Opener {
        void read(long offset, Consumer<Content> action) throws IOException;
    }

    /** A stretch of one source. Records before {@code startOffset} do not count. */
    public record Run(long sourceId, long startOffset, Stretch stretch, Opener opener) {
        private void read(Consumer<PacketBatch> action) throws IOException {
            opener.read(stretch.start().offset(), content -> {
                RangeReader reader = new RangeReader(content, stretch.start(), stretch.endOffset());
                for (PacketBatch batch = reader.read(); batch != null; batch = reader.read()) {
                    if (reader.damage() != null) {
                        throw new TracevaultException(
                                "cannot read the evidence of source " + sourceId + ": " + reader.damage());
                    }
                    action.accept(batch);
                }
            });
        }
    }

    private final List<Run> runs;

    /** For each run, the numbers within it of the chosen packets. */
    private final List<BitSet> chosen = new ArrayList<>();

    private final Set<Integer> linkTypes = new TreeSet<>();
    private boolean needsNanoseconds;

    /** The runs are one stream of packets. */
    public Selection(List<Run> runs, Predicate<Packet> filter) throws IOException {
        this.runs = runs;
        Map<Source, BitSet> bySource = new HashMap<>();
        PacketSequencer sequencer = new PacketSequencer(packet -> {
            if (packet.kind == Packet.Kind.IP && filter.test(packet)) {
                requireNonNull(bySource.get(packet.source)).set(Math.toIntExact(packet.number));
                linkTypes.add(packet.linkType);
                needsNanoseconds |= packet.timeNanos % 1000 > 0;
            }
        });
        for (Run run : runs) {
            Source source = new Source(run.sourceId(), run.startOffset());
            chosen.add(bySource.computeIfAbsent(source, unused -> new BitSet()));
            sequencer.begin(source);
            run.read(sequencer::accept);
        }
        sequencer.finish();
    }

    public long count() {
        return chosen.stream().mapToLong(BitSet::cardinality).sum();
    }

    /** Writes pcap, unless pcapng is asked for or the link types differ. Returns the number of packets. */
    public long writeTo(OutputStream destination, boolean pcapng) throws IOException {
        OutputStream out = new BufferedOutputStream(destination, 1 << 16);
        CaptureWriter writer = pcapng || linkTypes.size() > 1
                ? new PcapngWriter(out)
                : new PcapWriter(out, linkTypes.stream().findFirst().orElse(PcapWriter.ETHERNET), needsNanoseconds);
        try {
            for (int index = 0; index < runs.size(); index++) {
                if (!chosen.get(index).isEmpty()) {
                    copy(runs.get(index), chosen.get(index), writer);
                }
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        out.flush();
        return count();
    }

    private static void copy(Run run, BitSet numbers, CaptureWriter writer) throws IOException {
        AtomicInteger number = new AtomicInteger();
        run.read(batch -> {
            for (int index = 0; index < batch.size(); index++) {
                Packet packet = batch.get(index);
                try {
                    if (numbers.get(number.incrementAndGet())) {
                        writer.write(
                                packet.linkType,
                                Math.max(0, packet.timeNanos),
                                packet.wireBytes,
                                ByteBuffer.wrap(packet.bytes, packet.frameStart, packet.capturedBytes));
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        });
    }
}
