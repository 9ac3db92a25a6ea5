package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.PacketSequencer;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.packet.FragmentJoiner;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CapturedFrame;
import dev.tracevault.collector.spool.SpoolRecord.PendingRow;
import dev.tracevault.ingest.format.DecoderContext;
import dev.tracevault.ingest.format.DecodingOptions;
import dev.tracevault.ingest.format.TrafficFormat;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes packets from interfaces. A connection stays open from roll to roll, and gets one row when it ends. Until
 * then, its row so far is kept in the saved state.
 */
final class LivePackets implements LiveDecoder {
    private static final int PCAP_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;

    /** One interface's stream. Offsets are those that its packets have in the roll's evidence. */
    private final class Tap {
        final SwitchedSink sink = new SwitchedSink();
        final TrafficAnalyzer analyzer =
                TrafficFormat.newAnalyzer(DecoderContext.ofTask(options, () -> sink, List.of()));
        final PacketSequencer sequencer =
                new PacketSequencer(analyzer::accept, new FragmentJoiner(analyzer.dropsCopies()));

        @Nullable
        Source source;

        long offset;
    }

    private final DecodingOptions options;
    private final @Nullable LiveEvidence evidence;
    private final Map<String, Tap> taps = new TreeMap<>();
    private final PacketDecoder decoder = new PacketDecoder();
    private final PacketBatch batch = new PacketBatch();
    private final List<PendingRow> orphans = new ArrayList<>();
    private @Nullable Roll roll;
    private RowSink rows = RowSink.DISCARDING;

    LivePackets(DecodingOptions options, @Nullable LiveEvidence evidence) {
        this.options = options;
        this.evidence = evidence;
    }

    @Override
    public void restore(SpoolRecord record) {
        if (record instanceof PendingRow row) {
            orphans.add(row);
        }
    }

    @Override
    public void begin(Roll next) {
        roll = next;
        rows = next.newUnguardedSink();
        taps.values().forEach(tap -> tap.sink.switchTo(rows));
        if (!orphans.isEmpty()) {
            next.source("restart", "collected-state")
                    .note("connections that were open when the collector died", orphans.size());
            orphans.forEach(row -> PendingRows.replay(row, rows));
            orphans.clear();
        }
    }

    void accept(CapturedFrame record) {
        Tap tap = taps.computeIfAbsent(record.interfaceName(), name -> new Tap());
        if (tap.source == null) {
            tap.source = requireNonNull(roll).source(record.interfaceName(), "pcap");
            tap.offset = PCAP_HEADER_BYTES;
            tap.sink.switchTo(rows);
            tap.sequencer.begin(tap.source);
        }
        batch.clear();
        Packet packet = batch.append();
        packet.offset = tap.offset;
        packet.bytes = record.array();
        packet.frameStart = record.start();
        packet.capturedBytes = record.bytes().remaining();
        packet.wireBytes = record.wireBytes();
        packet.timeNanos = record.nanos();
        packet.linkType = record.linkType();
        decoder.decode(packet);
        tap.sequencer.accept(batch);
        tap.analyzer.flush().join();
        tap.offset += RECORD_HEADER_BYTES + record.bytes().remaining();
    }

    @Override
    public Stream<SpoolRecord> end(long nowMicros, boolean isLast) throws IOException {
        Roll current = requireNonNull(roll);
        PendingRows pending = new PendingRows();
        for (Map.Entry<String, Tap> named : taps.entrySet()) {
            Tap tap = named.getValue();
            tap.sequencer.finish();
            tap.analyzer.flush().join();
            if (tap.analyzer.hasConversations()) {
                current.source(named.getKey(), "pcap");
            }
            if (isLast) {
                tap.analyzer.finish();
            } else {
                tap.analyzer.pause(nowMicros, pending);
            }
            if (tap.source != null) {
                current.setSize(tap.source, tap.offset);
                if (evidence != null) {
                    evidence.keepPackets(current, tap.source, named.getKey());
                }
            }
            tap.source = null;
        }
        return pending.records().stream();
    }
}
