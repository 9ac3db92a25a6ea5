package dev.tracevault.netflow;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.Source;

/**
 * The last step for the flows of every protocol. It applies the user's sampling rates, and counts the flows in their
 * source.
 */
final class FlowOutput {
    private final FlowSink sink;
    private final SamplingOverrides overrides;
    private final Source alreadyStored = new Source(0, 0);
    private final Flow discarded = new Flow();

    FlowOutput(FlowSink sink, SamplingOverrides overrides) {
        this.sink = sink;
        this.overrides = overrides;
    }

    /** The placeholder source for exports that the vault holds already. Their flows are discarded. */
    Source alreadyStored() {
        return alreadyStored;
    }

    boolean isAlreadyStored(Source source) {
        return alreadyStored.equals(source);
    }

    boolean overridesRateOf(Sender sender) {
        return overrides.rateOf(null, sender.address()) > 0;
    }

    Flow begin(Source source) {
        Flow flow = isAlreadyStored(source) ? discarded : sink.append();
        flow.reset(source.id());
        return flow;
    }

    void end(Flow flow, Sender sender, Source source) {
        if (!flow.exporter.isSpecified()) {
            flow.exporter.clear();
            flow.exporter.set(sender.address());
        }
        if (!overrides.isEmpty()) {
            long rate = overrides.rateOf(flow.exporter.value(), sender.address());
            flow.samplingRate = rate > 0 ? rate : flow.samplingRate;
        }
        // Uptimes reach back before 1970 on an exporter whose clock was never set.
        flow.startMicros = storable(flow.startMicros);
        flow.endMicros = storable(flow.endMicros);
        source.countRecords(1);
        source.includeTime(flow.startMicros);
        source.includeTime(flow.endMicros);
    }

    private static long storable(long micros) {
        return Math.max(0, Math.min(micros, RowWriter.MAX_MICROS));
    }
}
