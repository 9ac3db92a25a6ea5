package dev.tracevault.ingest.distributed;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.MergeOrder;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.ingest.format.CapturedExports;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.model.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Reads captures on a cluster. Tasks read blocks of the files, and shuffle a summary of each packet to the reducer that
 * decodes it.
 */
final class CaptureJob implements Job {
    private final Cluster cluster;
    private final PacketUse use;
    private final Map<Input, Cluster.Surveyed<Span>> surveyed;
    private final List<Source> sources = new ArrayList<>();
    private final List<PacketShuffle.Capture> captures = new ArrayList<>();
    private final List<PacketShuffle.MapTask> mapTasks = new ArrayList<>();
    private final MergeOrder order = new MergeOrder();
    private int round;
    private long clockMicros;

    CaptureJob(Cluster cluster, List<Recognised> inputs, PacketUse use) {
        this.cluster = cluster;
        this.use = use;
        this.surveyed = cluster.surveyAll(inputs, true, input -> new CaptureSurveyor(startOf(input), 0));
    }

    @Override
    public void add(Recognised input, Source source) {
        Cluster.Surveyed<Span> first = requireNonNull(surveyed.get(input.input()));
        Boundaries.Surveyors surveyors = mark -> new CaptureSurveyor(mark, source.startOffset());
        // The first survey counted from the start of the file, so a file that has grown needs another.
        List<Span> guessed = source.startOffset() == 0
                ? first.surveys()
                : cluster.survey(first.splits(), surveyors.from(startOf(input)));
        MergeOrder.Start start = use.mergesFiles() ? input.order() : MergeOrder.Start.ALONE;
        if (order.begin(start, source) || !use.mergesFiles()) {
            round++;
        }
        long packets = 0;
        long mergeNanos = start.nanos();
        DropCounts drops = new DropCounts(source.startOffset());
        for (Span span : Boundaries.verify(cluster, guessed, startOf(input), surveyors)) {
            if (use.countsRecords() || span.end().offset() > source.startOffset()) {
                mapTasks.add(new PacketShuffle.MapTask(captures.size(), span, packets, clockMicros, mergeNanos));
            }
            packets += span.packets().count();
            mergeNanos = Math.max(mergeNanos, span.packets().mergeNanos());
            drops.append(span.packets().drops());
            clockMicros = span.packets().clockMicros() < 0
                    ? clockMicros
                    : span.packets().clockMicros();
            if (use.countsRecords()) {
                source.expectRecords(span.account().records());
            } else {
                source.add(span.account());
            }
            source.end(span.end().offset(), span.damage());
        }
        drops.noteIn(source);
        long capNanos = start.capNanos(clockMicros);
        order.end(start, Math.min(mergeNanos, capNanos));
        captures.add(new PacketShuffle.Capture(
                first.splits().get(0).file(), source.id(), source.startOffset(), round, capNanos));
        sources.add(source);
    }

    @Override
    public void run() {
        cluster.adopt(
                new PacketShuffle(captures, use, cluster.tasks.reducers())
                        .run(cluster.tasks, cluster.context, mapTasks),
                sources);
        sources.stream()
                .filter(source -> use.countsRecords() && source.records() == 0 && source.startOffset() == 0)
                .forEach(source -> source.hint(CapturedExports.NONE_FOUND));
    }

    private static Mark startOf(Recognised input) {
        return CaptureSurveyor.markOf(
                (input.kind().startsWith("pcapng") ? CaptureFormat.PCAPNG : CaptureFormat.PCAP).start());
    }
}
