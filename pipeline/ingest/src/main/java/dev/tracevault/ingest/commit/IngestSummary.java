package dev.tracevault.ingest.commit;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What an ingest did with each input, the rows that it committed, and what went wrong after the commit. */
public record IngestSummary(List<InputReport> inputs, Map<String, Long> rowsByTable, List<String> warnings) {
    /** The summary of an ingest that has committed nothing. */
    public static IngestSummary ofRefused(List<InputReport> refused) {
        return new IngestSummary(refused, Map.of(), List.of());
    }

    public IngestSummary withRefused(List<InputReport> refused) {
        return new IngestSummary(
                Stream.concat(inputs.stream(), refused.stream()).toList(), rowsByTable, warnings);
    }

    public boolean anyRead() {
        return inputs.stream().anyMatch(input -> input.status() != InputReport.Status.UNREADABLE);
    }

    public boolean anyProblem() {
        return inputs.stream().anyMatch(input -> !input.problems().isEmpty());
    }
}
