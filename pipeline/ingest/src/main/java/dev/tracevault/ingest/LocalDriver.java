package dev.tracevault.ingest;

import dev.tracevault.capture.OverlapChecks;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.DecoderContext;
import dev.tracevault.ingest.format.Driver;
import dev.tracevault.ingest.format.InputFormat;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/** Runs one decoder for each format, on this machine's threads. */
final class LocalDriver implements Driver {
    private final IngestCommit commit;
    private final boolean allowOverlap;
    private DecoderContext context;
    private final Map<InputFormat, InputFormat.Decoder> decoders = new LinkedHashMap<>();
    private List<Recognised> expected = List.of();

    LocalDriver(IngestCommit commit, IngestOptions options, Executor workers) {
        this.commit = commit;
        this.allowOverlap = options.allowOverlap();
        this.context = new DecoderContext(
                options.decoding(),
                commit.transaction()::newSink,
                workers,
                options.threads(),
                commit.exporterStates()::saved,
                OverlapChecks.NONE);
    }

    @Override
    public List<Recognised> prepare(List<Recognised> inputs, BiConsumer<Recognised, IOException> unreadable) {
        context = context.with(commit.storedCaptures().prepare(commit.stored(), inputs, allowOverlap));
        expected = inputs;
        return inputs;
    }

    @Override
    public void read(Recognised input, Source source, Content content) {
        decoders.computeIfAbsent(input.format(), this::newDecoder).read(input, source, content);
    }

    @Override
    public void finish() {
        decoders.values().forEach(decoder -> commit.exporterStates().update(decoder.finish()));
    }

    private InputFormat.Decoder newDecoder(InputFormat format) {
        InputFormat.Decoder decoder = format.newDecoder(context);
        decoder.recall(commit.vault(), commit.sourceFiles());
        decoder.expect(
                expected.stream().filter(input -> input.format().equals(format)).toList());
        return decoder;
    }
}
