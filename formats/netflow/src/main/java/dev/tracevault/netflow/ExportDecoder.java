package dev.tracevault.netflow;

import dev.tracevault.model.Source;
import java.time.Duration;
import java.util.List;

/**
 * Turns NetFlow v5 and v9, IPFIX and sFlow v5 into flows. It takes exports in the order they arrived, from one thread,
 * and counts their records in their source. A part that cannot be decoded counts as one skipped record.
 */
public final class ExportDecoder {
    private final ReportedLoss reportedLoss = new ReportedLoss();
    private final SequenceGaps sequences = new SequenceGaps(reportedLoss);
    private final CapturedClocks capturedClocks = new CapturedClocks();
    private final DataSets data;
    private final Exporters exporters;
    private final FlowOutput output;
    private final NetflowV5 netflowV5;
    private final MessageDecoder messages;
    private final Sflow sflow;

    /**
     * Makes a decoder that knows no exporter yet.
     *
     * @param rateWait how long, by its own clock, a new exporter's flows are held for the options record that may give their sampling rate
     */
    public ExportDecoder(FlowSink sink, SamplingOverrides overrides, SampledHeaders headers, Duration rateWait) {
        this(sink, overrides, headers, rateWait, Exporters.DEFAULT_BUDGET_BYTES, HeldSets.DEFAULT_BUDGET_BYTES);
    }

    ExportDecoder(
            FlowSink sink,
            SamplingOverrides overrides,
            SampledHeaders headers,
            Duration rateWait,
            long stateBytes,
            long heldBytes) {
        exporters = new Exporters(stateBytes);
        output = new FlowOutput(sink, overrides);
        netflowV5 = new NetflowV5(output, sequences);
        data = new DataSets(exporters, new HeldSets(heldBytes), output, headers, rateWait);
        messages = new MessageDecoder(exporters, data, sequences);
        sflow = new Sflow(output, headers, sequences, reportedLoss);
    }

    /** Returns false, having counted nothing, for a datagram that is some other traffic. */
    public boolean decode(Export export, Source source) {
        return decode(export, source, true);
    }

    /**
     * Compares an export's time with that of its packet in a capture. If the two clocks differ, {@link #finish} names
     * the exporter in the source's hints.
     */
    public void compareClocks(Export export, Source capture) {
        capturedClocks.compare(export, capture);
    }

    /** Decodes data that {@link #takeWaiting} returned. */
    public void retry(Export waiting, Source source) {
        decode(waiting, source, false);
    }

    private boolean decode(Export export, Source source, boolean isNew) {
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == null) {
            boolean obsolete = ExportProtocol.isObsolete(export);
            if (obsolete) {
                SkipCause.OBSOLETE_VERSION.count(source);
            }
            return obsolete;
        }
        if (export.length() < protocol.headerBytes + (export.isCut() ? ExportProtocol.SET_HEADER_BYTES : 0)) {
            SkipCause.CUT_SHORT.count(source);
        } else if (exporters.shouldDecode(export.sender(), protocol.fits(export))) {
            switch (protocol) {
                case NETFLOW_V5 -> netflowV5.decode(export, source);
                case NETFLOW_V9 -> messages.decodeV9(export, source, isNew);
                case IPFIX -> messages.decodeIpfix(export, source, isNew);
                case SFLOW_V5 -> sflow.decode(export, source);
            }
        } else {
            SkipCause.NOT_UNDERSTOOD.count(source);
        }
        return true;
    }

    /** Learns templates, rates and counters from an export whose flows were stored before. */
    public void recall(Export export) {
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == ExportProtocol.NETFLOW_V9 || protocol == ExportProtocol.IPFIX) {
            decode(export, output.alreadyStored(), false);
        } else if (protocol != null) {
            exporters.shouldDecode(export.sender(), protocol.fits(export));
        }
    }

    public void onReportedLoss(ReportedLoss.Listener listener) {
        reportedLoss.listen(listener);
    }

    /** How many data sets so far came before any template that could decode them. */
    public long setsWithoutTemplate() {
        return data.setsWithoutTemplate();
    }

    /**
     * Whether the state read or restored so far links inputs to each other. If so, the inputs of one exporter must be
     * decoded in order, and not in parallel.
     */
    public boolean tiesInputs() {
        return data.tiesInputs() || exporters.knowsAnyRate();
    }

    /** Restores state that an earlier decoder saved. Call it before the first export. */
    public void restore(SavedState saved) {
        exporters.restore(saved);
    }

    /**
     * Saves all the decoder's state: templates, sampling rates, exporters' start times, running totals and firewall
     * connections.
     */
    public List<SavedState> saveAll() {
        return exporters.save(session -> true);
    }

    /** As {@link #saveAll}, but only for the sessions from which this decoder has received an export. */
    public List<SavedState> saveChanged() {
        return exporters.save(Session::hasReceivedExport);
    }

    /** As {@link #finish}, but returns the data that lacks a template and arrived since this time, to be decoded again later. */
    public List<Export> takeWaiting(long sinceMicros) {
        sequences.settle();
        return data.stopWaiting(session -> true, sinceMicros).stream()
                .map(SingleSetExport::of)
                .toList();
    }

    /**
     * Ends the input. Held flows that lack only a sampling rate are written without one, and data that no template fits
     * is counted as skipped.
     */
    public void finish() {
        capturedClocks.addHints();
        sequences.settle();
        data.stopWaiting(session -> true, Long.MAX_VALUE);
    }

    /** As {@link #finish}, but only for the sets held from a file, whose session ends with the file. */
    void finishFile() {
        data.stopWaiting(Session.Key::isFile, Long.MAX_VALUE);
    }
}
