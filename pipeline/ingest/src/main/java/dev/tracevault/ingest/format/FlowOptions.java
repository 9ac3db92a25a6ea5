package dev.tracevault.ingest.format;

import dev.tracevault.netflow.SamplingOverrides;
import java.io.Serializable;

/**
 * How to read flow exports.
 *
 * @param inCaptures whether captures are read for the export datagrams in them, instead of as traffic
 */
public record FlowOptions(boolean inCaptures, SamplingOverrides samplingRates) implements Serializable {
    public static final FlowOptions DEFAULTS = new FlowOptions(false, SamplingOverrides.NONE);
}
