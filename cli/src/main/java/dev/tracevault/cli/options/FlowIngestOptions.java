package dev.tracevault.cli.options;

import dev.tracevault.cli.command.UsageException;
import dev.tracevault.ingest.format.FlowOptions;
import dev.tracevault.netflow.SamplingOverrides;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code ingest} that concern flow exports. */
public final class FlowIngestOptions {
    private enum ReadAs {
        FLOWS
    }

    @Option(
            names = "--as",
            paramLabel = "flows",
            description = "Read captures for the NetFlow, IPFIX or sFlow datagrams in them.")
    private @Nullable ReadAs readAs;

    @Option(
            names = "--sampling-rate",
            paramLabel = "[EXPORTER=]N",
            description = "Scale flows as sampled 1 in N, whatever their exporter says. Repeatable.")
    private List<String> samplingRates = new ArrayList<>();

    public FlowOptions value() {
        try {
            return new FlowOptions(readAs == ReadAs.FLOWS, SamplingOverrides.parse(samplingRates));
        } catch (IllegalArgumentException e) {
            throw new UsageException("--sampling-rate: " + e.getMessage());
        }
    }
}
