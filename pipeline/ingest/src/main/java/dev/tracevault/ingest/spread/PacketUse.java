package dev.tracevault.ingest.spread;

import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.Summaries;
import dev.tracevault.ingest.CapturedExports;
import dev.tracevault.ingest.ExportFamily;
import dev.tracevault.ingest.FlowWriters;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.RowSink;
import dev.tracevault.netflow.DuplicateExports;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.SavedState;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What the packets of a shuffle are for. */
interface PacketUse extends Serializable {
    /** Packets of one group meet in one reducer, in order. Negative for a packet that is not needed. */
    int groupOf(Packet packet);

    Summaries.Payload payloadOf(Packet packet);

    /** Whether reducers count the records, and so also see those that the vault holds already. */
    boolean countsRecords();

    boolean keepDuplicates();

    /** Whether captures that overlap in time are merged, or read one after another. */
    boolean mergesFiles();

    /** Gives {@code feed} a consumer, and returns once all its rows are written, with what it learned of exporters. */
    List<SavedState> consume(Supplier<RowSink> sinks, Feed feed) throws IOException;

    /** Passes all of a reducer's packets to a consumer. */
    interface Feed {
        void to(PacketConsumer consumer) throws IOException;
    }

    /** The traffic that a capture shows. */
    record Traffic(Protocols protocols, boolean packetRows, boolean keepDuplicates) implements PacketUse {
        @Override
        public int groupOf(Packet packet) {
            return TrafficAnalyzer.needs(packet, packetRows) ? TrafficAnalyzer.shardOf(packet) : -1;
        }

        @Override
        public Summaries.Payload payloadOf(Packet packet) {
            return protocols.payloadToShuffle(packet);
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
            TrafficAnalyzer analyzer = new TrafficAnalyzer(
                    Runnable::run,
                    1,
                    sinks,
                    protocols,
                    packetRows,
                    keepDuplicates,
                    TrafficAnalyzer.DEFAULT_CONVERSATIONS_PER_SHARD);
            feed.to(analyzer);
            analyzer.finish();
            return List.of();
        }
    }

    /** The flow exports in it. An exporter's datagrams stay together, for its templates. */
    record Exports(SamplingOverrides rates, List<SavedState> saved, boolean keepDuplicates) implements PacketUse {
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
            ExportDecoder decoder = ExportFamily.newExportDecoder(writers, rates);
            saved.forEach(decoder::restore);
            DuplicateExports duplicates = keepDuplicates ? null : new DuplicateExports();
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
