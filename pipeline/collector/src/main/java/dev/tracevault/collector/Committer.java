package dev.tracevault.collector;

import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolSegment;
import dev.tracevault.ingest.commit.IngestCommit;
import dev.tracevault.ingest.commit.IngestOptions;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.model.tables.Senders;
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
    private final SenderCounters counters;
    private final ExecutorService workers;
    private Map<SenderCounters.Sender, Map<SenderCounters.Count, Long>> committedCounts = Map.of();
    private @Nullable Decoders decoders;
    private Map<SenderCounters.Sender, Long> committedOffsets = Map.of();

    // These three describe the segment that is being committed.
    private @Nullable BadRecords badRecords;
    private long readRecords;
    private long countedRecords;

    Committer(Vault vault, Spool spool, CollectorSettings settings, SenderCounters counters) {
        this.vault = vault;
        this.spool = spool;
        this.settings = settings;
        this.counters = counters;
        this.workers = Executors.newFixedThreadPool(settings.ingest().threads());
    }

    /**
     * Commits the oldest segment, once it has ended. Returns how many records it held.
     *
     * @param isLast asked when the segment has ended: whether the collector stops after it
     */
    long commit(SpoolSegment segment, BooleanSupplier isLast) throws IOException, InterruptedException {
        if (badRecords == null || !badRecords.isOf(segment)) {
            badRecords = new BadRecords(spool, segment, settings, counters);
            countedRecords = 0;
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

    private long commitWithout(BadRecords bad, SpoolSegment segment, BooleanSupplier isLast)
            throws IOException, InterruptedException {
        readRecords = 0;
        Decoders running = decoders;
        decoders = null;
        try (IngestCommit commit = new IngestCommit(vault, settings.ingest().sensor())) {
            if (commit.transaction().base().mark(markName()).equals(OptionalLong.of(Roll.idOf(segment)))) {
                spool.remove(segment);
                return 0;
            }
            Decoders current = running == null ? restored(bad) : running;
            if (running == null && !settings.followed().isEmpty()) {
                current.recallZones(commit);
            }
            Roll roll = new Roll(segment, settings.roll(), bad.places(), commit);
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
        // Ending the roll decodes the messages that were held back, which an earlier try may also have counted.
        markRereading(roll, readRecords);
    }

    private void markRereading(Roll roll, long place) {
        roll.isRereading = place < countedRecords;
        countedRecords = Math.max(countedRecords, place + 1);
    }

    private void finish(Roll roll, Decoders current, BadRecords bad, boolean isLast) throws IOException {
        // While the collector works through a backlog of segments, "now" is when the next segment began.
        long nowMicros = spool.waiting().stream()
                .skip(1)
                .mapToLong(SpoolSegment::startMicros)
                .findFirst()
                .orElse(System.currentTimeMillis() * 1000);
        Stream<SpoolRecord> state = current.end(nowMicros, isLast);
        bad.setAside(roll);
        RowSink sink = roll.commit().transaction().newSink();
        Map<SenderCounters.Sender, Long> offsets = current.clockOffsets();
        counters.setClockOffsets(offsets);
        Map<SenderCounters.Sender, Map<SenderCounters.Count, Long>> totals = counters.totals();
        SenderCounters.writeChanges(committedCounts, totals, committedOffsets, offsets, () -> {
            RowWriter row = sink.writer(Senders.TABLE);
            row.begin(roll.segment().startMicros(), Roll.idOf(roll.segment()));
            return row;
        });
        roll.addSourcesToCommit();
        spool.saveState(roll.segment(), state);
        if (!roll.isEmpty()) {
            roll.commit().transaction().mark(markName(), Roll.idOf(roll.segment()));
        }
        if (roll.commit().commit(workers, true).isEmpty()) {
            throw new TracevaultException("an earlier try, whose outcome was in doubt, has arrived in the vault");
        }
        committedCounts = totals;
        committedOffsets = offsets;
    }

    private Decoders restored(BadRecords bad) throws IOException {
        IngestOptions options = settings.ingest();
        LiveEvidence evidence = options.keepEvidence() ? new LiveEvidence(spool, options.threads()) : null;
        Decoders fresh = new Decoders(options, counters, workers, evidence);
        bad.restore(fresh);
        committedOffsets = fresh.clockOffsets();
        return fresh;
    }

    private String markName() {
        return Spool.MARK + spool.id();
    }
}
