package dev.tracevault.ingest.spread;

import static java.util.Objects.requireNonNull;

import dev.tracevault.filesystem.tasks.Tasks;
import dev.tracevault.ingest.InputFamily;
import dev.tracevault.ingest.LocalTimes;
import dev.tracevault.ingest.Recognised;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.spread.Boundaries.Mark;
import dev.tracevault.ingest.spread.Boundaries.Span;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.SavedState;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Files of flows on a cluster, with no shuffle. NetFlow v5 is split by block. An IPFIX file needs its own earlier templates
 * and nfdump's text its header, so each of those is one task's. Files that build on one another, by their running totals,
 * firewall events, sampling rates or templates, all go to the same task, in order.
 */
public final class SpreadFlowFiles implements InputFamily.Decoder {
    private static final Mark START = new Mark(0, "");

    /** Decodes one kind of file. It surveys by decoding into nothing; a span has one unit if it is tied to other files. */
    private record Reader(String kind, SamplingOverrides rates, LocalTimes times, Mark known, long startOffset)
            implements Spread.Surveyor<Span> {
        @Override
        public Span survey(Content content, Piece piece) throws IOException {
            OptionalLong start = known.offset() >= piece.from()
                    ? OptionalLong.of(known.offset())
                    : ExportFile.guessV5(content, piece.from(), piece.to());
            if (start.isEmpty()) {
                return Span.none(piece);
            }
            Source source = new Source(0, startOffset);
            FileDecoder decoder = newDecoder(() -> RowSink.DISCARDING, List.of());
            decoder.read(content, start.getAsLong(), piece.to(), source);
            decoder.finish();
            return new Span(
                    piece,
                    new Mark(start.getAsLong(), ""),
                    new Mark(source.endOffset(), ""),
                    source.endOffset() < piece.to(),
                    source.damage(),
                    decoder.tiesInputs() ? 1 : 0,
                    -1,
                    source.account());
        }

        FileDecoder newDecoder(Supplier<RowSink> sinks, List<SavedState> saved) {
            return FileDecoder.of(kind, sinks, rates, times, saved);
        }
    }

    private record Share(Reader reader, Span span, long sourceId) implements Serializable {
        /** Exports of nfdump's in any format are decoded alike. */
        String family() {
            return FileDecoder.exportFileOf(reader.kind()).map(ExportFile::kind).orElse("nfdump");
        }
    }

    /** One task's work: shares of one family, in order. */
    private record Run(List<Share> shares, List<SavedState> saved) implements Serializable, Tasks.Located {
        @Override
        public List<String> hosts() {
            return shares.get(0).span().piece().hosts();
        }

        Written write(Kit kit) throws IOException {
            List<Source> sources = shares.stream()
                    .map(share -> new Source(share.sourceId(), share.reader().startOffset()))
                    .toList();
            return kit.write(sources, sinks -> {
                FileDecoder decoder = shares.get(0).reader().newDecoder(sinks, saved);
                for (int index = 0; index < shares.size(); index++) {
                    Span span = shares.get(index).span();
                    try (OpenContent content = span.piece().file().open(kit.inputKeys())) {
                        decoder.read(
                                content,
                                requireNonNull(span.start()).offset(),
                                span.piece().to(),
                                sources.get(index));
                    }
                }
                return decoder.finish();
            });
        }
    }

    private final Spread spread;
    private final Map<Input, Spread.Surveyed<Span>> surveyed;
    private final InputFamily.Decoder captures;
    private final List<Source> sources = new ArrayList<>();
    private final List<Share> shares = new ArrayList<>();

    public SpreadFlowFiles(Spread spread, List<Recognised> inputs) {
        this.spread = spread;
        this.surveyed = spread.surveyAll(
                inputs.stream().filter(input -> !isCapture(input)).toList(),
                input -> input.kind().equals(ExportFile.NETFLOW_V5.kind()),
                input -> reader(input, START, 0));
        this.captures = SpreadCaptures.ofExports(
                spread, inputs.stream().filter(SpreadFlowFiles::isCapture).toList());
    }

    @Override
    public void read(Recognised input, Source source, Content content) {
        if (isCapture(input)) {
            captures.read(input, source, content);
            return;
        }
        Spread.Surveyed<Span> first = requireNonNull(surveyed.get(input.input()));
        Boundaries.Surveyors surveyors = mark -> reader(input, mark, source.startOffset());
        List<Span> guessed =
                source.startOffset() == 0 ? first.surveys() : spread.survey(first.pieces(), surveyors.from(START));
        for (Span span : Boundaries.verify(spread, guessed, START, surveyors)) {
            shares.add(new Share(reader(input, START, source.startOffset()), span, source.id()));
            source.expectRecords(span.account().records());
            source.end(span.end().offset(), span.damage());
        }
        sources.add(source);
    }

    @Override
    public void finish() {
        List<Run> runs = new ArrayList<>();
        shares.stream()
                .collect(Collectors.groupingBy(Share::family, TreeMap::new, Collectors.toList()))
                .forEach((family, own) -> runs.addAll(runsOf(family, own)));
        spread.adopt(spread.tasks.map(spread.kit, runs, (kit, run) -> run.write(kit)), sources);
        captures.finish();
    }

    private List<Run> runsOf(String family, List<Share> own) {
        List<SavedState> saved = family.equals(ExportFile.NETFLOW_V5.kind())
                ? List.of()
                : spread.exporterStates.saved().stream()
                        .filter(SavedState::isOfFiles)
                        .toList();
        boolean areTied = own.stream().anyMatch(share -> share.span().units() > 0)
                || own.get(0)
                        .reader()
                        .newDecoder(() -> RowSink.DISCARDING, saved)
                        .tiesInputs();
        return areTied
                ? List.of(new Run(own, saved))
                : own.stream().map(share -> new Run(List.of(share), saved)).toList();
    }

    private Reader reader(Recognised input, Mark known, long startOffset) {
        return new Reader(
                input.kind(), spread.options.flows().samplingRates(), spread.options.localTimes(), known, startOffset);
    }

    private static boolean isCapture(Recognised input) {
        return input.kind().startsWith("pcap");
    }
}
