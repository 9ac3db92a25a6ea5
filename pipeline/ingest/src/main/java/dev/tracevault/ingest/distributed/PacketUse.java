package dev.tracevault.ingest.distributed;

import dev.tracevault.capture.OverlapChecks;
import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.ingest.format.CapturedExports;
import dev.tracevault.ingest.format.DecoderContext;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.FlowExportFormat;
import dev.tracevault.ingest.format.FlowWriters;
import dev.tracevault.ingest.format.TrafficFormat;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.RowSink;
import dev.tracevault.netflow.DuplicateExports;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.SavedState;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** How a shuffle groups the packets of captures, and what its reducers do with them. */
interface PacketUse extends Serializable {
    /**
     * The packet's group, or a negative number if it is not needed. One reducer gets all of a group's packets, in
     * order.
     */
    int groupOf(Packet packet);

    Summaries.Payload payloadOf(Packet packet);

    /** Whether reducers count the records, and so also see those that the vault holds already. */
    boolean countsRecords();

    boolean keepDuplicates();

    /** Whether captures that overlap in time are merged, or read one after another. */
    boolean mergesFiles();

    /**
     * Gives {@code feed} a consumer, and waits until all its rows are written. Returns the exporters' changed state.
     */
    List<SavedState> consume(Supplier<RowSink> sinks, Feed feed) throws IOException;

    /** Passes all of a reducer's packets to a consumer. */
    interface Feed {
        void to(PacketConsumer consumer) throws IOException;
    }

    /** Analyzes the packets as traffic, into flows, connections and the rows of application protocols. */
    record Traffic(DecodingOptions options, OverlapChecks overlaps) implements PacketUse {
        @Override
        public boolean keepDuplicates() {
            return options.keepDuplicates();
        }

        @Override
        public int groupOf(Packet packet) {
            return TrafficAnalyzer.needs(packet, options.packets()) ? TrafficAnalyzer.shardOf(packet) : -1;
        }

        @Override
        public Summaries.Payload payloadOf(Packet packet) {
            return options.protocols().payloadToShuffle(packet);
        }

        @Override
        public boolean countsRecords() {
            return false;
        }

        @Override
        public boolean mergesFiles() {
            return true;
        }

        @Override
        public List<SavedState> consume(Supplier<RowSink> sinks, Feed feed) throws IOException {
            TrafficAnalyzer analyzer = TrafficFormat.newAnalyzer(
                    DecoderContext.ofTask(options, sinks, List.of()).with(overlaps));
            feed.to(analyzer);
            analyzer.finish();
            return List.of();
        }
    }

    /**
     * Decodes the flow exports that the packets carry. An exporter's datagrams form one group, as they share templates.
     */
    record Exports(DecodingOptions options, List<SavedState> saved) implements PacketUse {
        @Override
        public boolean keepDuplicates() {
            return options.keepDuplicates();
        }

        @Override
        public int groupOf(Packet packet) {
            return packet.kind == Packet.Kind.IP ? (int) (Hashes.mix(packet.srcHigh + packet.srcLow) >>> 33) : 0;
        }

        @Override
        public Summaries.Payload payloadOf(Packet packet) {
            return CapturedExports.payloadOf(packet) == null ? Summaries.Payload.NONE : Summaries.Payload.WHOLE;
        }

        @Override
        public boolean countsRecords() {
            return true;
        }

        @Override
        public boolean mergesFiles() {
            return false;
        }

        @Override
        public List<SavedState> consume(Supplier<RowSink> sinks, Feed feed) throws IOException {
            FlowWriters writers = new FlowWriters(Runnable::run, 1, sinks);
            ExportDecoder decoder =
                    FlowExportFormat.newExportDecoder(writers, options.flows().samplingRates());
            saved.forEach(decoder::restore);
            DuplicateExports duplicates = keepDuplicates() ? null : new DuplicateExports();
            feed.to(new PacketConsumer() {
                @Override
                public void accept(Packet packet) {
                    CapturedExports.decode(packet, packet.source, decoder, duplicates);
                }

                @Override
                public CompletableFuture<?> flush() {
                    return CompletableFuture.completedFuture(null);
                }
            });
            decoder.finish();
            writers.finish();
            return decoder.saveChanged();
        }
    }
}
