package dev.tracevault.ingest;

import dev.tracevault.capture.CaptureReader;
import dev.tracevault.capture.MergeOrder;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.spread.Spread;
import dev.tracevault.ingest.spread.SpreadCaptures;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Captures, read as the traffic that they show. */
record TrafficFamily(IngestOptions options) implements InputFamily {
    @Override
    public Optional<Recognised> recognise(Input input) throws IOException {
        byte[] head = input.head();
        return CaptureFormat.of(head)
                .map(format -> new Recognised(
                        input,
                        this,
                        format.name().toLowerCase(Locale.ROOT),
                        format.startMicros(head),
                        new MergeOrder.Start(format.firstMicros(head), Long.MAX_VALUE)));
    }

    @Override
    public Decoder newDecoder(Spread spread, List<Recognised> inputs) {
        return SpreadCaptures.ofTraffic(spread, inputs);
    }

    @Override
    public Decoder newDecoder(Supplier<RowSink> sinks, Executor workers) {
        TrafficAnalyzer analyzer = new TrafficAnalyzer(
                workers,
                options.threads(),
                sinks,
                Protocols.BUILT_IN,
                options.packets(),
                options.keepDuplicates(),
                TrafficAnalyzer.DEFAULT_CONVERSATIONS_PER_SHARD);
        CaptureReader captures = new CaptureReader(
                workers, options.threads(), CaptureReader.DEFAULT_SPLIT_BYTES, new ExportSpotter(analyzer));
        return new Decoder() {
            @Override
            public void read(Recognised input, Source source, Content content) {
                captures.read(
                        source,
                        CaptureFormat.valueOf(input.kind().toUpperCase(Locale.ROOT)),
                        content,
                        input.order(),
                        new ReopenedCapture(input));
            }

            @Override
            public void finish() {
                captures.finish();
                analyzer.finish();
            }
        };
    }
}
