package dev.tracevault.collector;

import static java.util.Objects.requireNonNull;

import dev.tracevault.collector.clock.SenderClocks;
import dev.tracevault.collector.clock.TimestampKind;
import dev.tracevault.collector.health.SenderCounters;
import dev.tracevault.collector.health.SenderCounters.Count;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.collector.spool.SpoolRecord.ExporterState;
import dev.tracevault.collector.spool.SpoolRecord.FlowDatagram;
import dev.tracevault.collector.spool.SpoolRecord.TemplateDatagram;
import dev.tracevault.ingest.format.FlowExportFormat;
import dev.tracevault.ingest.format.FlowWriters;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.ExportTime;
import dev.tracevault.netflow.ReportedLoss;
import dev.tracevault.netflow.SamplingOverrides;
import dev.tracevault.netflow.Sender;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes flow exports. The decoder's state, and any data that waits for a template, carry over from roll to roll. */
final class LiveFlows implements LiveDecoder {

    /** Exporters repeat their templates at least this often. */
    private static final long MAX_WAIT_MICROS = TimeUnit.MINUTES.toMicros(60);

    private final SenderClocks clocks;
    private final SenderCounters counters;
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
            SenderCounters counters,
            Executor workers,
            int threads,
            @Nullable LiveEvidence evidence) {
        this.clocks = clocks;
        this.counters = counters;
        this.workers = workers;
        this.threads = threads;
        this.evidence = evidence;
        this.decoder = FlowExportFormat.newExportDecoder(() -> writers.append(), rates);
        decoder.onReportedLoss(this::countLoss);
    }

    @Override
    public void restore(SpoolRecord record) {
        if (record instanceof ExporterState exporter) {
            decoder.restore(exporter.state());
        } else if (record instanceof TemplateDatagram templates) {
            decoder.recall(exportOf(templates.datagram(), 0));
        } else if (record instanceof FlowDatagram waiting) {
            carried.add(exportOf(waiting, waiting.clockOffsetMicros()));
        }
    }

    @Override
    public void begin(Roll next) {
        roll = next;
        source = null;
        hasArrivals = false;
        writers = new FlowWriters(workers, threads, next::newSink);
    }

    void accept(FlowDatagram record) {
        source();
        hasArrivals = true;
        ExportTime time = ExportTime.of(exportOf(record, 0));
        long offsetMicros =
                time == null ? 0 : clocks.offsetOf(record, TimestampKind.EXPORT, time.clock(), time.micros());
        if (offsetMicros != SenderClocks.HELD) {
            decode(record, offsetMicros);
        }
    }

    void decode(FlowDatagram record, long clockOffsetMicros) {
        Export export = exportOf(record, clockOffsetMicros);
        Source account = source();
        account.noteClockOffset(clockOffsetMicros);
        long lackingBefore = decoder.setsWithoutTemplate();
        if (!decoder.decode(export, account)) {
            account.countRecords(1);
            account.skip("datagrams that are not flow exports");
            addCount(record.from(), Count.REFUSED, 1);
            return;
        }
        addCount(record.from(), Count.MISSING_TEMPLATES, decoder.setsWithoutTemplate() - lackingBefore);
    }

    @Override
    public Stream<SpoolRecord> end(long nowMicros, boolean isLast) throws IOException {
        if (source != null) {
            carried = decoder.takeWaiting(nowMicros - MAX_WAIT_MICROS);
            if (evidence != null && hasArrivals) {
                evidence.keepDatagrams(requireNonNull(roll), source, FlowDatagram.class);
            }
        }
        writers.finish();
        return Stream.concat(
                decoder.saveAll().stream().map(ExporterState::new),
                carried.stream().map(LiveFlows::recordOf));
    }

    private void countLoss(ReportedLoss.Kind kind, @Nullable IpAddress sender, long count) {
        switch (kind) {
            case MISSING_RECORDS, MISSING_DATAGRAMS -> addCount(sender, Count.SEQUENCE_GAPS, count);
            case DROPPED_SAMPLES -> addCount(sender, Count.SAMPLE_DROPS, count);
            // Each start of the collector would count these again. The roll's source has them.
            case EARLIER_DROPPED_SAMPLES -> {}
        }
    }

    private void addCount(@Nullable IpAddress sender, Count count, long amount) {
        if (!requireNonNull(roll).isRereading) {
            counters.add(FlowDatagram.INPUT, sender, count, amount);
        }
    }

    private Source source() {
        if (source == null) {
            Source fresh = requireNonNull(roll).source(FlowDatagram.INPUT, "collected-flows");
            source = fresh;
            carried.forEach(waiting -> decoder.retry(waiting, fresh));
        }
        return source;
    }

    private static Export exportOf(FlowDatagram record, long clockOffsetMicros) {
        int length = record.bytes().remaining();
        return new Export(
                record.array(),
                record.start(),
                record.start() + length,
                length,
                new Sender(record.from(), record.port()),
                record.micros(),
                clockOffsetMicros);
    }

    private static SpoolRecord recordOf(Export export) {
        return new FlowDatagram(
                export.receivedMicros() * 1000,
                export.sender().address(),
                export.sender().stream(),
                export.clockOffsetMicros(),
                ByteBuffer.wrap(export.bytes(), export.start(), export.sentBytes()));
    }
}
