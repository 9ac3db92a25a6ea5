package dev.tracevault.collector;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.collector.spool.Segment;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.ingest.IngestOptions;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Senders;
import dev.tracevault.vault.Transaction;
import dev.tracevault.vault.Vault;
import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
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
    private Map<Tallies.Sender, Long> committedOffsets = Map.of();

    // Of the segment that is being committed.
    private @Nullable BadRecords badRecords;
    private long readRecords;
    private long talliedRecords;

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
        if (badRecords == null || !badRecords.isOf(segment)) {
            badRecords = new BadRecords(spool, segment, settings, tallies);
            talliedRecords = 0;
        }
        BadRecords bad = badRecords;
        while (true) {
            try {
                return commitWithout(bad, segment, isLast);
            } catch (RuntimeException | StackOverflowError e) {
                if (!bad.findCauseOf(e, readRecords)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void close() {
        workers.shutdown();
    }

    private long commitWithout(BadRecords bad, Segment segment, BooleanSupplier isLast)
            throws IOException, InterruptedException {
        readRecords = 0;
        Decoders running = decoders;
        decoders = null;
        try (Transaction transaction = vault.begin(settings.ingest().sensor())) {
            if (transaction.base().mark(markName()).equals(OptionalLong.of(Roll.idOf(segment)))) {
                spool.remove(segment);
                return 0;
            }
            Decoders current = running == null ? restored(bad) : running;
            Roll roll = new Roll(segment, settings.roll(), bad.places(), transaction);
            current.begin(roll);
            decode(roll, current);
            finish(roll, current, bad, isLast.getAsBoolean());
            spool.remove(segment);
            decoders = current;
            return roll.records();
        }
    }

    private void decode(Roll roll, Decoders current) throws IOException, InterruptedException {
        spool.read(roll.segment(), record -> {
            long place = readRecords++;
            markRereading(roll, place);
            if (!roll.setAside().contains(place)) {
                current.accept(record);
            }
        });
        // The roll's end decodes what was held back.
        markRereading(roll, readRecords);
    }

    private void markRereading(Roll roll, long place) {
        roll.isRereading = place < talliedRecords;
        talliedRecords = Math.max(talliedRecords, place + 1);
    }

    private void finish(Roll roll, Decoders current, BadRecords bad, boolean isLast) throws IOException {
        // While it catches up, the time is that at which the next segment began.
        long nowMicros = spool.waiting().stream()
                .skip(1)
                .mapToLong(Segment::startMicros)
                .findFirst()
                .orElse(System.currentTimeMillis() * 1000);
        Stream<Received> state = current.end(nowMicros, isLast);
        bad.setAside(roll);
        RowSink sink = roll.transaction().newSink();
        Map<Tallies.Sender, Long> offsets = current.clockOffsets();
        tallies.setClockOffsets(offsets);
        Map<Tallies.Sender, Map<Tallies.Count, Long>> totals = tallies.totals();
        Tallies.writeChanges(committedTallies, totals, committedOffsets, offsets, () -> {
            RowWriter row = sink.writer(Senders.TABLE);
            row.begin(roll.segment().startMicros(), Roll.idOf(roll.segment()));
            return row;
        });
        roll.writeSources(sink);
        spool.saveState(roll.segment(), state);
        if (!roll.isEmpty()) {
            roll.transaction().mark(markName(), Roll.idOf(roll.segment()));
        }
        if (!roll.transaction().commit(workers, others -> false)) {
            throw new TracevaultException("an earlier try, whose outcome was in doubt, has arrived in the vault");
        }
        committedTallies = totals;
        committedOffsets = offsets;
    }

    private Decoders restored(BadRecords bad) throws IOException {
        IngestOptions options = settings.ingest();
        LiveEvidence evidence = options.keepEvidence() ? new LiveEvidence(spool, options.threads()) : null;
        Decoders fresh = new Decoders(options, tallies, workers, evidence);
        bad.restore(fresh);
        committedOffsets = fresh.clockOffsets();
        return fresh;
    }

    private String markName() {
        return "spool:" + spool.id();
    }
}
