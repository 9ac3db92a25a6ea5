package dev.tracevault.ingest.spread;

import dev.tracevault.ingest.ExportFamily;
import dev.tracevault.ingest.FlowWriters;
import dev.tracevault.ingest.LocalTimes;
import dev.tracevault.ingest.NfdumpText;
import dev.tracevault.model.Content;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.SavedState;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Decodes files of flows of one kind, one after another, in a task. */
interface FileDecoder {
    /** Only NetFlow v5 is ever read in parts. */
    void read(Content content, long from, long to, Source source);

    /** Returns, once every row has been written, what it learned of exporters. */
    List<SavedState> finish();

    /** Whether the files so far must be decoded in turn with the others of their kind. */
    boolean tiesInputs();

    /** Empty for nfdump's kinds. */
    static Optional<ExportFile> exportFileOf(String kind) {
        return Stream.of(ExportFile.values())
                .filter(file -> file.kind().equals(kind))
                .findFirst();
    }

    static FileDecoder of(
            String kind, Supplier<RowSink> sinks, SamplingOverrides rates, LocalTimes times, List<SavedState> saved) {
        Optional<ExportFile> format = exportFileOf(kind);
        if (format.isEmpty()) {
            NfdumpText text = new NfdumpText(sinks.get(), rates, times);
            saved.forEach(text.flows()::restore);
            return new Nfdump(text);
        }
        FlowWriters writers = new FlowWriters(Runnable::run, 1, sinks);
        ExportDecoder decoder = ExportFamily.newExportDecoder(writers, rates);
        saved.forEach(decoder::restore);
        return new Exports(format.get(), decoder, writers);
    }

    /** IPFIX or NetFlow v5. */
    record Exports(ExportFile format, ExportDecoder decoder, FlowWriters writers) implements FileDecoder {
        @Override
        public void read(Content content, long from, long to, Source source) {
            format.read(content, from, to, source, decoder);
        }

        @Override
        public List<SavedState> finish() {
            decoder.finish();
            writers.finish();
            return decoder.saveChanged();
        }

        @Override
        public boolean tiesInputs() {
            return decoder.tiesInputs();
        }
    }

    /** nfdump's CSV or JSON. */
    record Nfdump(NfdumpText text) implements FileDecoder {
        @Override
        public void read(Content content, long from, long to, Source source) {
            text.read(source, content);
        }

        @Override
        public List<SavedState> finish() {
            return text.flows().saveChanged();
        }

        @Override
        public boolean tiesInputs() {
            return text.flows().tiesInputs();
        }
    }
}
