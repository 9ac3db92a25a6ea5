package dev.tracevault.collector;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.ingest.IngestOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each record to the decoder of its kind. */
final class Decoders implements LiveDecoder {
    private final SenderClocks clocks = new SenderClocks(this::release);
    private final LiveFlows flows;
    private final LiveLogins logins;
    private final LivePackets packets;
    private long rollEndMicros;

    Decoders(IngestOptions options, Tallies tallies, Executor workers, @Nullable LiveEvidence evidence) {
        flows = new LiveFlows(options.flows().samplingRates(), clocks, tallies, workers, options.threads(), evidence);
        logins = new LiveLogins(options.localTimes(), clocks, evidence);
        packets = new LivePackets(options.packets(), options.keepDuplicates(), evidence);
    }

    /** What {@code senders} calls the input of a record with this kind and name. */
    static String inputOf(Received.Kind kind, String name) {
        return switch (kind) {
            case EXPORT -> LiveFlows.INPUT;
            case SYSLOG -> LiveLogins.INPUT;
            case LINES -> "follow";
            case PACKET -> name;
            default -> "restart";
        };
    }

    @Override
    public void restore(Received record) {
        switch (record.kind()) {
            case CLOCK, HELD -> clocks.restore(record);
            default -> decoderOf(record).restore(record);
        }
    }

    @Override
    public void begin(Roll roll) {
        rollEndMicros = roll.endMicros();
        List.of(flows, logins, packets).forEach(decoder -> decoder.begin(roll));
    }

    @Override
    public void accept(Received record) {
        decoderOf(record).accept(record);
    }

    @Override
    public Stream<Received> end(long nowMicros, boolean isLast) throws IOException {
        clocks.endRoll(rollEndMicros, isLast);
        List<Received> state = new ArrayList<>(clocks.state());
        for (LiveDecoder decoder : List.of(flows, logins, packets)) {
            decoder.end(nowMicros, isLast).forEach(state::add);
        }
        return state.stream();
    }

    Map<Tallies.Sender, Long> clockOffsets() {
        return clocks.offsets(rollEndMicros);
    }

    private void release(Received message, long offsetMicros) {
        if (message.kind() == Received.Kind.EXPORT) {
            flows.decode(message, offsetMicros);
        } else {
            logins.decodeHeld(message, offsetMicros);
        }
    }

    private LiveDecoder decoderOf(Received record) {
        return switch (record.kind()) {
            case EXPORT, EXPORTER_STATE, OLD_EXPORT -> flows;
            case SYSLOG, LINES, OLD_LINE, FOLLOWED_YEAR -> logins;
            case PACKET, PENDING_ROW -> packets;
            case CLOCK, HELD -> throw new IllegalArgumentException("a segment holds saved state");
        };
    }
}
