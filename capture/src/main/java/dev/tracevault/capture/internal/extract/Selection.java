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

    /** The numbers within a run of the chosen packets, and the time of the packet before the run. */
    private record Choice(Run run, BitSet numbers, long clockMicros) {}

    private final List<Choice> choices = new ArrayList<>();
    private final Set<Integer> linkTypes = new TreeSet<>();
    private boolean needsNanoseconds;
    private boolean needsPcapng;

    /** The runs are one stream of packets. */
    public Selection(List<Run> runs, Predicate<Packet> filter) throws IOException {
        Map<Source, BitSet> bySource = new HashMap<>();
        PacketSequencer sequencer = new PacketSequencer(packet -> {
            if (packet.kind == Packet.Kind.IP && filter.test(packet)) {
                requireNonNull(bySource.get(packet.source)).set(Math.toIntExact(packet.number));
                linkTypes.add(packet.linkType);
                needsNanoseconds |= packet.timeNanos % 1000 > 0;
                needsPcapng |= !PcapWriter.canHold(nanosOf(packet), packet.capturedBytes);
            }
        });
        for (Run run : runs) {
            Source source = new Source(run.sourceId(), run.startOffset());
            choices.add(
                    new Choice(run, bySource.computeIfAbsent(source, unused -> new BitSet()), sequencer.clockMicros()));
            sequencer.begin(source);
            run.read(sequencer::accept);
        }
        sequencer.finish();
    }

    public long count() {
        return choices.stream()
                .mapToLong(choice -> choice.numbers().cardinality())
                .sum();
    }

    /** Writes pcap, unless pcapng is asked for or pcap cannot hold the packets. Returns the number of packets. */
    public long writeTo(OutputStream destination, boolean pcapng) throws IOException {
        OutputStream out = new BufferedOutputStream(destination, 1 << 16);
        CaptureWriter writer = pcapng || needsPcapng || linkTypes.size() > 1
                ? new PcapngWriter(out)
                : new PcapWriter(out, linkTypes.stream().findFirst().orElse(PcapWriter.ETHERNET), needsNanoseconds);
        try {
            for (Choice choice : choices) {
                if (!choice.numbers().isEmpty()) {
                    copy(choice, writer);
                }
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        out.flush();
        return count();
    }

    private static void copy(Choice choice, CaptureWriter writer) throws IOException {
        Consumer<Packet> write = packet -> {
            try {
                if (choice.numbers().get(Math.toIntExact(packet.number))) {
                    writer.write(
                            packet.linkType,
                            nanosOf(packet),
                            packet.wireBytes,
                            ByteBuffer.wrap(packet.bytes, packet.frameStart, packet.capturedBytes));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        choice.run().read(PacketSequencer.leavingFragments(write, choice.clockMicros())::accept);
    }

    /** A packet without a time has the one that its rows were given. */
    private static long nanosOf(Packet packet) {
        return packet.timeNanos == Packet.NONE ? packet.timeMicros * 1000 : packet.timeNanos;
    }
}
