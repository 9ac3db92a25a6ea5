package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.capture.application.Protocols;
import dev.tracevault.capture.PacketSequencer;
import dev.tracevault.capture.TrafficAnalyzer;
import dev.tracevault.capture.packet.FragmentJoiner;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.collector.spool.Received;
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
 * Packets from interfaces. A connection stays open from roll to roll and gets one row when it ends; until then, that row
 * as it stands is in the saved state.
 */
final class LivePackets implements LiveDecoder {
    private static final int PCAP_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;

    /** One interface's stream. Offsets are those that its packets have in the roll's evidence. */
    private final class Tap {
        final SwitchedSink sink = new SwitchedSink();
        final TrafficAnalyzer analyzer = new TrafficAnalyzer(
                Runnable::run,
                1,
                () -> sink,
                Protocols.BUILT_IN,
                packetRows,
                keepDuplicates,
                TrafficAnalyzer.DEFAULT_CONVERSATIONS_PER_SHARD);
        final PacketSequencer sequencer =
                new PacketSequencer(analyzer::accept, new FragmentJoiner(analyzer.dropsCopies()));

        @Nullable
        Source source;

        long offset;
    }

    private final boolean packetRows;
    private final boolean keepDuplicates;
    private final @Nullable LiveEvidence evidence;
    private final Map<String, Tap> taps = new TreeMap<>();
    private final PacketDecoder decoder = new PacketDecoder();
    private final PacketBatch batch = new PacketBatch();
    private final List<Received> orphans = new ArrayList<>();
    private @Nullable Roll roll;
    private RowSink rows = RowSink.DISCARDING;

    LivePackets(boolean packetRows, boolean keepDuplicates, @Nullable LiveEvidence evidence) {
        this.packetRows = packetRows;
        this.keepDuplicates = keepDuplicates;
        this.evidence = evidence;
    }

    @Override
    public void restore(Received record) {
        orphans.add(record);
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

    @Override
    public void accept(Received record) {
        Tap tap = taps.computeIfAbsent(record.name(), name -> new Tap());
        if (tap.source == null) {
            tap.source = requireNonNull(roll).source(record.name(), "pcap");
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
        packet.wireBytes = record.extra();
        packet.timeNanos = record.nanos();
        packet.linkType = (int) record.number();
        decoder.decode(packet);
        tap.sequencer.accept(batch);
        tap.analyzer.flush().join();
        tap.offset += RECORD_HEADER_BYTES + record.bytes().remaining();
    }

    @Override
    public Stream<Received> end(long nowMicros, boolean isLast) throws IOException {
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
