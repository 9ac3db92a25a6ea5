package dev.tracevault.ingest.spread;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.MergeOrder;
import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.ingest.CapturedExports;
import dev.tracevault.ingest.InputFamily;
import dev.tracevault.ingest.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.spread.Boundaries.Mark;
import dev.tracevault.ingest.spread.Boundaries.Span;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Captures on a cluster: split by block, verified, and shuffled as summaries. */
public final class SpreadCaptures implements InputFamily.Decoder {
    private final Spread spread;
    private final PacketUse use;
    private final Map<Input, Spread.Surveyed<Span>> surveyed;
    private final List<Source> sources = new ArrayList<>();
    private final List<PacketShuffle.Capture> captures = new ArrayList<>();
    private final List<PacketShuffle.Share> shares = new ArrayList<>();
    private final MergeOrder order = new MergeOrder();
    private int round;
    private long clockMicros;

    private SpreadCaptures(Spread spread, List<Recognised> inputs, PacketUse use) {
        this.spread = spread;
        this.use = use;
        this.surveyed = spread.surveyAll(inputs, any -> true, input -> new CaptureSurveyor(startOf(input), 0));
    }

    public static InputFamily.Decoder ofTraffic(Spread spread, List<Recognised> inputs) {
        return new SpreadCaptures(
                spread,
                inputs,
                new PacketUse.Traffic(Protocols.BUILT_IN, spread.options.packets(), spread.options.keepDuplicates()));
    }

    static InputFamily.Decoder ofExports(Spread spread, List<Recognised> inputs) {
        return new SpreadCaptures(
                spread,
                inputs,
                new PacketUse.Exports(
                        spread.options.flows().samplingRates(),
                        inputs.isEmpty() ? List.of() : spread.exporterStates.saved(),
                        spread.options.keepDuplicates()));
    }

    @Override
    public void read(Recognised input, Source source, Content content) {
        Spread.Surveyed<Span> first = requireNonNull(surveyed.get(input.input()));
        Boundaries.Surveyors surveyors = mark -> new CaptureSurveyor(mark, source.startOffset());
        // The first survey counted from the start of the file.
        List<Span> guessed = source.startOffset() == 0
                ? first.surveys()
                : spread.survey(first.pieces(), surveyors.from(startOf(input)));
        MergeOrder.Start start = use.mergesFiles() ? input.order() : MergeOrder.Start.ALONE;
        if (order.begin(start, source) || !use.mergesFiles()) {
            round++;
        }
        long packets = 0;
        long mergeNanos = start.nanos();
        DropCounts drops = new DropCounts(source.startOffset());
        for (Span span : Boundaries.verify(spread, guessed, startOf(input), surveyors)) {
            if (use.countsRecords() || span.end().offset() > source.startOffset()) {
                shares.add(new PacketShuffle.Share(captures.size(), span, packets, clockMicros, mergeNanos));
            }
            packets += span.units();
            mergeNanos = Math.max(mergeNanos, span.mergeNanos());
            drops.append(span.drops());
            clockMicros = span.clockMicros() < 0 ? clockMicros : span.clockMicros();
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
                first.pieces().get(0).file(), source.id(), source.startOffset(), round, capNanos));
        sources.add(source);
    }

    @Override
    public void finish() {
        spread.adopt(
                new PacketShuffle(captures, use, spread.tasks.reducers()).run(spread.tasks, spread.kit, shares),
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
