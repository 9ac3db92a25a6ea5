package dev.tracevault.collector;

import dev.tracevault.collector.clock.SenderClocks;
import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.CapturedFrame;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.FollowRecord;
import dev.tracevault.collector.spool.SpoolRecord.Received;
import dev.tracevault.collector.spool.SpoolRecord.SyslogMessage;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.ingest.format.DecodingOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The collector's driver: it gives each record to the decoder of its kind, and corrects senders' clocks for them all. */
final class Decoders implements LiveDecoder {
    private final SenderClocks clocks = new SenderClocks(this::release);
    private final LiveFlows flows;
    private final LiveLogs logs;
    private final LivePackets packets;
    private final List<LiveDecoder> all;
    private long rollEndMicros;

    Decoders(IngestOptions options, SenderCounters counters, Executor workers, @Nullable LiveEvidence evidence) {
        DecodingOptions decoding = options.decoding();
        flows = new LiveFlows(decoding.flows().samplingRates(), clocks, counters, workers, options.threads(), evidence);
        logs = new LiveLogs(decoding, clocks, evidence);
        packets = new LivePackets(decoding, evidence);
        all = List.of(flows, logs, packets);
    }

    /** Call it before the first roll, if any file is followed. */
    void recallZones(IngestCommit commit) {
        logs.recallZones(commit);
    }

    @Override
    public void restore(SpoolRecord record) {
        clocks.restore(record);
        all.forEach(decoder -> decoder.restore(record));
    }

    @Override
    public void begin(Roll roll) {
        rollEndMicros = roll.endMicros();
        all.forEach(decoder -> decoder.begin(roll));
    }

    /** Takes a record of the roll's segment. */
    void accept(SpoolRecord record) {
        if (record instanceof FlowDatagram datagram) {
            flows.accept(datagram);
        } else if (record instanceof SyslogMessage message) {
            logs.accept(message);
        } else if (record instanceof FollowRecord followed) {
            logs.accept(followed);
        } else if (record instanceof CapturedFrame frame) {
            packets.accept(frame);
        } else {
            throw new IllegalArgumentException("a segment holds saved state");
        }
    }

    @Override
    public Stream<SpoolRecord> end(long nowMicros, boolean isLast) throws IOException {
        clocks.endRoll(rollEndMicros, isLast);
        List<SpoolRecord> state = new ArrayList<>(clocks.state());
        for (LiveDecoder decoder : all) {
            decoder.end(nowMicros, isLast).forEach(state::add);
        }
        return state.stream();
    }

    Map<SenderCounters.Sender, Long> clockOffsets() {
        return clocks.offsets(rollEndMicros);
    }

    private void release(Received message, long claimedMicros, long offsetMicros) {
        if (message instanceof FlowDatagram datagram) {
            flows.decode(datagram, offsetMicros);
        } else {
            logs.decodeHeld(message, claimedMicros, offsetMicros);
        }
    }
}
