package dev.tracevault.ingest.distributed;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.format.DecoderContext;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.InputFormat;
import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.SavedState;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Runs any format's own decoder in tasks, with no shuffle. See {@link Splitting#BY_FILE} and {@link Splitting#BY_BLOCK}. */
final class FileJob implements Job {
    private static final Mark START = new Mark(0, "");

    /** How tasks decode one input. Records before {@code startOffset} are in the vault already. */
    private record TaskDecoding(
            InputFormat format,
            String kind,
            long startMicros,
            DecodingOptions options,
            boolean byBlock,
            long startOffset)
            implements Serializable {
        InputFormat.Decoder newDecoder(Supplier<RowSink> sinks, List<SavedState> saved) {
            return format.newDecoder(DecoderContext.ofTask(options, sinks, saved));
        }

        void read(InputFormat.Decoder decoder, Input input, Content content, long from, long to, Source source) {
            if (byBlock) {
                decoder.readBlock(source, content, from, to);
            } else {
                decoder.read(new Recognised(input, format, kind, startMicros), source, content);
            }
        }
    }

    /** Surveys a split by decoding it and discarding the rows. {@code known} is a record's start, in or before the split. */
    private record TrialRun(TaskDecoding decoding, Mark known) implements Cluster.Surveyor<Span> {
        @Override
        public Span survey(Input input, Content content, FileSplit split) {
            OptionalLong start = known.offset() >= split.from()
                    ? OptionalLong.of(known.offset())
                    : decoding.format().guessRecordStart(content, split.from(), split.to());
            if (start.isEmpty()) {
                return Span.none(split);
            }
            Source source = new Source(0, decoding.startOffset());
            InputFormat.Decoder decoder = decoding.newDecoder(() -> RowSink.DISCARDING, List.of());
            decoding.read(decoder, input, content, start.getAsLong(), split.to(), source);
            decoder.finish();
            return new Span(
                    split,
                    new Mark(start.getAsLong(), ""),
                    new Mark(source.endOffset(), ""),
                    source.endOffset() < split.to(),
                    source.damage(),
                    source.account(),
                    decoder.tiesInputs(),
                    Span.PacketCounts.NONE);
        }
    }

    private record Part(TaskDecoding decoding, Span span, long sourceId) implements Serializable {}

    /** One task's work: parts that one decoder reads in order, starting from the saved state. */
    private record Task(List<Part> parts, List<SavedState> saved) implements Serializable, Tasks.Located {
        @Override
        public List<String> hosts() {
            return parts.get(0).span().split().hosts();
        }

        TaskResult run(TaskContext context) throws IOException {
            List<Source> sources = parts.stream()
                    .map(part -> new Source(part.sourceId(), part.decoding().startOffset()))
                    .toList();
            return context.write(sources, sinks -> {
                InputFormat.Decoder decoder = parts.get(0).decoding().newDecoder(sinks, saved);
                for (int index = 0; index < parts.size(); index++) {
                    Span span = parts.get(index).span();
                    SharedFile file = span.split().file();
                    try (OpenContent content = file.open(context.inputKeys())) {
                        parts.get(index)
                                .decoding()
                                .read(
                                        decoder,
                                        file.asInput(context.inputKeys()),
                                        content,
                                        requireNonNull(span.start()).offset(),
                                        span.split().to(),
                                        sources.get(index));
                    }
                }
                return decoder.finish();
            });
        }
    }

    private final Cluster cluster;
    private final boolean byBlock;
    private final Map<Input, Cluster.Surveyed<Span>> surveyed;
    private final List<Source> sources = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();

    FileJob(Cluster cluster, List<Recognised> inputs, boolean byBlock) {
        this.cluster = cluster;
        this.byBlock = byBlock;
        this.surveyed = cluster.surveyAll(inputs, byBlock, input -> new TrialRun(decodingOf(input, 0), START));
    }

    @Override
    public void add(Recognised input, Source source) {
        Cluster.Surveyed<Span> first = requireNonNull(surveyed.get(input.input()));
        TaskDecoding decoding = decodingOf(input, source.startOffset());
        Boundaries.Surveyors surveyors = mark -> new TrialRun(decoding, mark);
        // The first survey counted from the start of the file, so a file that has grown needs another.
        List<Span> guessed =
                source.startOffset() == 0 ? first.surveys() : cluster.survey(first.splits(), surveyors.from(START));
        for (Span span : Boundaries.verify(cluster, guessed, START, surveyors)) {
            parts.add(new Part(decoding, span, source.id()));
            source.expectRecords(span.account().records());
            source.end(span.end().offset(), span.damage());
        }
        sources.add(source);
    }

    @Override
    public void run() {
        if (!parts.isEmpty()) {
            cluster.adopt(cluster.tasks.map(cluster.context, plan(), (context, task) -> task.run(context)), sources);
        }
    }

    private List<Task> plan() {
        List<SavedState> saved = byBlock
                ? List.of()
                : cluster.commit.exporterStates().saved().stream()
                        .filter(SavedState::isOfFiles)
                        .toList();
        boolean areTied = parts.stream().anyMatch(part -> part.span().tiesInputs())
                || parts.get(0)
                        .decoding()
                        .newDecoder(() -> RowSink.DISCARDING, saved)
                        .tiesInputs();
        return areTied
                ? List.of(new Task(parts, saved))
                : parts.stream().map(part -> new Task(List.of(part), saved)).toList();
    }

    private TaskDecoding decodingOf(Recognised input, long startOffset) {
        return new TaskDecoding(
                input.format(), input.kind(), input.startMicros(), cluster.decoding, byBlock, startOffset);
    }
}
