package dev.tracevault.netflow.internal;

import dev.tracevault.model.internal.Source;
import java.time.Duration;
import java.util.List;

/**
 * Turns NetFlow v5 and v9, IPFIX and sFlow v5 into flows. It takes exports in the order they arrived, from one thread,
 * and accounts for each in its source: what cannot be decoded counts as one record, skipped.
 */
public final class ExportDecoder {
    /** Running totals over NetFlow v9 and IPFIX. */
    public record Counts(long dataRecords, long setsWithoutTemplate) {}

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
        netflowV5 = new NetflowV5(output);
        data = new DataSets(exporters, new HeldSets(heldBytes), output, headers, rateWait);
        messages = new MessageDecoder(exporters, data);
        sflow = new Sflow(output, headers);
    }

    /** Returns false, having counted nothing, for a datagram that is some other traffic. */
    public boolean decode(Export export, Source source) {
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == null) {
            boolean obsolete = ExportProtocol.isObsolete(export);
            if (obsolete) {
                Loss.OBSOLETE_VERSION.count(source);
            }
            return obsolete;
        }
        if (export.length() < protocol.headerBytes + (export.isCut() ? ExportProtocol.SET_HEADER_BYTES : 0)) {
            Loss.CUT_SHORT.count(source);
        } else if (exporters.trusts(export.sender(), protocol.fits(export))) {
            switch (protocol) {
                case NETFLOW_V5 -> netflowV5.decode(export, source);
                case NETFLOW_V9 -> messages.decodeV9(export, source);
                case IPFIX -> messages.decodeIpfix(export, source);
                case SFLOW_V5 -> sflow.decode(export, source);
            }
        } else {
            Loss.NOT_UNDERSTOOD.count(source);
        }
        return true;
    }

    /** Learns templates, rates and open connections from an export whose flows were stored before. */
    public void recall(Export export) {
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == ExportProtocol.NETFLOW_V9 || protocol == ExportProtocol.IPFIX) {
            decode(export, output.recalled());
        } else if (protocol != null) {
            exporters.trusts(export.sender(), protocol.fits(export));
        }
    }

    public Counts counts() {
        return data.counts();
    }

    /** Exports from which {@link #recall} restores every template and sampling rate. */
    public List<Export> lessons() {
        return exporters.lessons();
    }

    /** As {@link #finish}, but returns the data that lacks a template and arrived since this time, to be decoded again later. */
    public List<Export> takeWaiting(long sinceMicros) {
        return data.takeWaiting(sinceMicros);
    }

    /** Stops waiting: flows that lack only a sampling rate go out without one, and data without a template is lost. */
    public void finish() {
        messages.finish();
    }
}
