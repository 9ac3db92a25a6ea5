package dev.tracevault.server.internal.collect;

import dev.tracevault.ingest.internal.IngestOptions;
import dev.tracevault.model.internal.RowSink;
import dev.tracevault.model.internal.RowWriter;
import dev.tracevault.model.internal.TracevaultException;
import dev.tracevault.model.internal.tables.Senders;
import dev.tracevault.server.internal.health.Tallies;
import dev.tracevault.server.internal.spool.Received;
import dev.tracevault.server.internal.spool.Segment;
import dev.tracevault.server.internal.spool.Spool;
import dev.tracevault.vault.internal.Transaction;
import dev.tracevault.vault.internal.Vault;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the spool's segments as they grow, and commits each when it ends. After any failure it starts again from the
 * saved state, exactly as after a crash, so a segment is committed once however often it is read.
 */
final class Committer implements AutoCloseable {
    private final Vault vault;
    private final Spool spool;
    private final CollectorSettings settings;
    private final Tallies tallies;
    private final ExecutorService workers;
    private Map<Tallies.Sender, Map<Tallies.Count, Long>> committedTallies = Map.of();
    private @Nullable Decoders decoders;
    private @Nullable Segment tallied;
    private long talliedRecords;

    private record Decoders(LiveFlows flows, LiveLogins logins, LivePackets packets) {
        LiveDecoder of(Received record) {
            return switch (record.kind()) {
                case EXPORT, EXPORTER_STATE, OLD_EXPORT -> flows;
                case SYSLOG, LINES, OLD_LINE -> logins;
                case PACKET, PENDING_ROW -> packets;
            };
        }

        List<LiveDecoder> all() {
            return List.of(flows, logins, packets);
        }
    }

    Committer(Vault vault, Spool spool, CollectorSettings settings, Tallies tallies) {
        this.vault = vault;
        this.spool = spool;
        this.settings = settings;
        this.tallies = tallies;
        this.workers = Executors.newFixedThreadPool(settings.ingest().threads());
    }

    /**
     * Commits the oldest segment, once it has ended. Returns how many records it held.
     *
     * @param isLast asked at its end
     */
    long commit(Segment segment, BooleanSupplier isLast) throws IOException, InterruptedException {
        Decoders running = decoders;
        decoders = null;
        try (Transaction transaction = vault.begin(settings.ingest().sensor())) {
            if (transaction.base().mark(markName()).equals(OptionalLong.of(Roll.idOf(segment)))) {
                spool.remove(segment);
                return 0;
            }
            Decoders current = running == null ? restored() : running;
            Roll roll = new Roll(segment, transaction);
            current.all().forEach(decoder -> decoder.begin(roll));
            decode(roll, current);
            finish(roll, current, isLast.getAsBoolean());
            spool.remove(segment);
            decoders = current;
            return roll.records();
        }
    }

    @Override
    public void close() {
        workers.shutdown();
    }

    private void decode(Roll roll, Decoders current) throws IOException, InterruptedException {
        talliedRecords = roll.segment().equals(tallied) ? talliedRecords : 0;
        tallied = roll.segment();
        AtomicLong records = new AtomicLong();
        spool.read(roll.segment(), record -> {
            roll.isRereading = records.incrementAndGet() <= talliedRecords;
            talliedRecords = Math.max(talliedRecords, records.get());
            current.of(record).accept(record);
        });
    }

    private void finish(Roll roll, Decoders current, boolean isLast) throws IOException {
        // While it catches up, the time is that at which the next segment began.
        long nowMicros = spool.waiting().stream()
                .skip(1)
                .mapToLong(Segment::startMicros)
                .findFirst()
                .orElse(System.currentTimeMillis() * 1000);
        List<Received> state = new ArrayList<>();
        for (LiveDecoder decoder : current.all()) {
            decoder.end(nowMicros, isLast).forEach(state::add);
        }
        RowSink sink = roll.transaction.newSink();
        Map<Tallies.Sender, Map<Tallies.Count, Long>> totals = tallies.totals();
        Tallies.writeGrowth(committedTallies, totals, () -> {
            RowWriter row = sink.writer(Senders.TABLE);
            row.begin(roll.segment().startMicros(), Roll.idOf(roll.segment()));
            return row;
        });
        roll.writeSources(sink);
        spool.saveState(roll.segment(), state.stream());
        if (!roll.isEmpty()) {
            roll.transaction.mark(markName(), Roll.idOf(roll.segment()));
        }
        if (!roll.transaction.commit(workers, others -> false)) {
            throw new TracevaultException("an earlier try, whose outcome was in doubt, has arrived in the vault");
        }
        committedTallies = totals;
    }

    private Decoders restored() throws IOException {
        IngestOptions options = settings.ingest();
        LiveEvidence evidence = options.keepEvidence() ? new LiveEvidence(spool, options.threads()) : null;
        Decoders fresh = new Decoders(
                new LiveFlows(options.flows().samplingRates(), tallies, workers, options.threads(), evidence),
                new LiveLogins(options.localTimes().zoneOrUtc(), evidence),
                new LivePackets(options.packets(), options.keepDuplicates(), evidence));
        spool.readState(record -> fresh.of(record).restore(record));
        return fresh;
    }

    private String markName() {
        return "spool:" + spool.id();
    }
}
