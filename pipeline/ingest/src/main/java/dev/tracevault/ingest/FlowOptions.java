package dev.tracevault.ingest;

import dev.tracevault.netflow.SamplingOverrides;

/**
 * How to read flow exports.
 *
 * @param inCaptures whether captures are read for the export datagrams in them, instead of as traffic
 */
public record FlowOptions(boolean inCaptures, SamplingOverrides samplingRates) {
    public static final FlowOptions DEFAULTS = new FlowOptions(false, SamplingOverrides.NONE);
}
