package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.spread.Spread;
import dev.tracevault.ingest.spread.SpreadFlowFiles;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.FlowSink;
import dev.tracevault.netflow.SamplingOverrides;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** NetFlow, IPFIX and sFlow: in files of their own, and in captures if the user asks for them. */
public record ExportFamily(IngestOptions options) implements InputFamily {
    private static final String CAPTURE_SUFFIX = "-flows";

    /** A capture starts anywhere in the cycle in which exporters repeat their options, and a file is in no hurry. */
    private static final Duration RATE_WAIT = Duration.ofMinutes(30);

    @Override
    public Optional<Recognised> recognise(Input input) throws IOException {
        byte[] head = input.head();
        return ExportFile.of(head)
                .map(file -> new Recognised(input, this, file.kind(), file.startMicros(head)))
                .or(() -> CaptureFormat.of(head)
                        .filter(format -> options.flows().inCaptures())
                        .map(format -> new Recognised(input, this, kindOf(format), format.startMicros(head))));
    }

    @Override
    public Decoder newDecoder(Spread spread, List<Recognised> inputs) {
        return new SpreadFlowFiles(spread, inputs);
    }

    @Override
    public Decoder newDecoder(Supplier<RowSink> sinks, Executor workers) {
        FlowWriters writers = new FlowWriters(workers, options.threads(), sinks);
        ExportDecoder decoder = newExportDecoder(writers, options.flows().samplingRates());
        CapturedExports captures = new CapturedExports(workers, options.threads(), decoder, options.keepDuplicates());
        return new Decoder() {
            private @Nullable ExporterStates states;

            @Override
            public void resume(ExporterStates earlier) {
                states = earlier;
                earlier.saved().forEach(decoder::restore);
            }

            @Override
            public void read(Recognised input, Source source, Content content) {
                for (ExportFile file : ExportFile.values()) {
                    if (input.kind().equals(file.kind())) {
                        file.read(content, source, decoder);
                    }
                }
                for (CaptureFormat format : CaptureFormat.values()) {
                    if (input.kind().equals(kindOf(format))) {
                        captures.read(source, format, content);
                    }
                }
            }

            @Override
            public void finish() {
                decoder.finish();
                writers.finish();
                requireNonNull(states).update(decoder.saveChanged());
            }
        };
    }

    public static ExportDecoder newExportDecoder(FlowSink flows, SamplingOverrides rates) {
        return new ExportDecoder(flows, rates, new PacketHeaders(), RATE_WAIT);
    }

    private static String kindOf(CaptureFormat format) {
        return format.name().toLowerCase(Locale.ROOT) + CAPTURE_SUFFIX;
    }
}
