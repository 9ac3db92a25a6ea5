package dev.tracevault.ingest;

import static java.util.Objects.requireNonNull;

import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.nfdump.NfdumpExport;
import dev.tracevault.ingest.spread.Spread;
import dev.tracevault.ingest.spread.SpreadFlowFiles;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The CSV and JSON that nfdump exports. */
record NfdumpFamily(IngestOptions options) implements InputFamily {
    @Override
    public Optional<Recognised> recognise(Input input) throws IOException {
        Optional<NfdumpExport> export = NfdumpExport.of(input.head());
        return export.isEmpty()
                ? Optional.empty()
                : Optional.of(new Recognised(
                        input, this, export.get().kind(), export.get().startMicros()));
    }

    @Override
    public Decoder newDecoder(Spread spread, List<Recognised> inputs) {
        return new SpreadFlowFiles(spread, inputs);
    }

    @Override
    public Decoder newDecoder(Supplier<RowSink> sinks, Executor workers) {
        NfdumpText text = new NfdumpText(sinks.get(), options.flows().samplingRates(), options.localTimes());
        return new Decoder() {
            private @Nullable ExporterStates states;

            @Override
            public void resume(ExporterStates earlier) {
                states = earlier;
                earlier.saved().forEach(text.flows()::restore);
            }

            @Override
            public void read(Recognised input, Source source, Content content) {
                text.read(source, content);
            }

            @Override
            public void finish() {
                requireNonNull(states).update(text.flows().saveChanged());
            }
        };
    }
}
