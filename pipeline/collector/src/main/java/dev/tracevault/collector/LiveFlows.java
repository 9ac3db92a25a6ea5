package dev.tracevault.collector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.health.Tallies;
import dev.tracevault.collector.health.Tallies.Count;
import dev.tracevault.collector.spool.Received;
import dev.tracevault.ingest.ExportFamily;
import dev.tracevault.ingest.FlowWriters;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportTime;
import dev.tracevault.netflow.ReportedLoss;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.SavedState;
import dev.tracevault.netflow.Sender;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Flow exports. The decoder's state and the data that waits for a template carry over from roll to roll. */
final class LiveFlows implements LiveDecoder {
    static final String INPUT = "flows";

    /** Exporters repeat their templates at least this often. */
    private static final long MAX_WAIT_MICROS = TimeUnit.MINUTES.toMicros(60);

    private final SenderClocks clocks;
    private final Tallies tallies;
    private final Executor workers;
    private final int threads;
    private final @Nullable LiveEvidence evidence;
    private final ExportDecoder decoder;
    private List<Export> carried = new ArrayList<>();
    private FlowWriters writers = new FlowWriters(Runnable::run, 1, () -> RowSink.DISCARDING);
    private @Nullable Roll roll;
    private @Nullable Source source;
    private boolean hasArrivals;

    LiveFlows(
            SamplingOverrides rates,
            SenderClocks clocks,
            Tallies tallies,
            Executor workers,
            int threads,
            @Nullable LiveEvidence evidence) {
        this.clocks = clocks;
        this.tallies = tallies;
        this.workers = workers;
        this.threads = threads;
        this.evidence = evidence;
        this.decoder = ExportFamily.newExportDecoder(() -> writers.append(), rates);
        decoder.onReportedLoss(this::tallyLoss);
    }

    @Override
    public void restore(Received record) {
        switch (record.kind()) {
            case EXPORTER_STATE -> decoder.restore(new SavedState(record.name(), record.number(), record.text()));
            case OLD_EXPORT -> decoder.recall(exportOf(record, 0));
            default -> carried.add(exportOf(record, record.extra()));
        }
    }

    @Override
    public void begin(Roll next) {
        roll = next;
        source = null;
        hasArrivals = false;
        writers = new FlowWriters(workers, threads, next::newSink);
    }

    @Override
    public void accept(Received record) {
        source();
        hasArrivals = true;
        ExportTime time = ExportTime.of(exportOf(record, 0));
        long offsetMicros = time == null ? 0 : clocks.offsetOf(record, Stamping.EXPORT, time.clock(), time.micros());
        if (offsetMicros != SenderClocks.HELD) {
            decode(record, offsetMicros);
        }
    }

    void decode(Received record, long clockOffsetMicros) {
        Export export = exportOf(record, clockOffsetMicros);
        Source account = source();
        long lackingBefore = decoder.setsWithoutTemplate();
        if (!decoder.decode(export, account)) {
            account.countRecords(1);
            account.skip("datagrams that are not flow exports");
            tally(record.from(), Count.REFUSED, 1);
            return;
        }
        tally(record.from(), Count.MISSING_TEMPLATES, decoder.setsWithoutTemplate() - lackingBefore);
    }

    @Override
    public Stream<Received> end(long nowMicros, boolean isLast) throws IOException {
        if (source != null) {
            carried = decoder.takeWaiting(nowMicros - MAX_WAIT_MICROS);
            if (evidence != null && hasArrivals) {
                evidence.keepDatagrams(requireNonNull(roll), source, Received.Kind.EXPORT);
            }
        }
        writers.finish();
        return Stream.concat(
                decoder.saveAll().stream().map(LiveFlows::recordOf),
                carried.stream().map(LiveFlows::recordOf));
    }

    private void tallyLoss(ReportedLoss.Kind kind, @Nullable IpAddress sender, long count) {
        switch (kind) {
            case MISSING_RECORDS, MISSING_DATAGRAMS -> tally(sender, Count.SEQUENCE_GAPS, count);
            case DROPPED_SAMPLES -> tally(sender, Count.SAMPLE_DROPS, count);
            // Each start of the collector would count these again. The roll's source has them.
            case EARLIER_DROPPED_SAMPLES -> {}
        }
    }

    private void tally(@Nullable IpAddress sender, Count count, long amount) {
        if (!requireNonNull(roll).isRereading) {
            tallies.add(INPUT, sender, count, amount);
        }
    }

    private Source source() {
        if (source == null) {
            Source fresh = requireNonNull(roll).source(INPUT, "collected-flows");
            source = fresh;
            carried.forEach(waiting -> decoder.retry(waiting, fresh));
        }
        return source;
    }

    private static Export exportOf(Received record, long clockOffsetMicros) {
        int length = record.bytes().remaining();
        return new Export(
                record.array(),
                record.start(),
                record.start() + length,
                length,
                new Sender(record.from(), record.number()),
                record.micros(),
                clockOffsetMicros);
    }

    private static Received recordOf(SavedState part) {
        return new Received(
                Received.Kind.EXPORTER_STATE,
                0,
                null,
                part.session(),
                part.heardMicros(),
                0,
                ByteBuffer.wrap(part.content().getBytes(UTF_8)));
    }

    private static Received recordOf(Export export) {
        return new Received(
                Received.Kind.EXPORT,
                export.receivedMicros() * 1000,
                export.sender().address(),
                "",
                export.sender().stream(),
                export.clockOffsetMicros(),
                ByteBuffer.wrap(export.bytes(), export.start(), export.sentBytes()));
    }
}
