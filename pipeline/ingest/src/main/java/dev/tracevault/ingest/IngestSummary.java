package dev.tracevault.ingest;

import java.util.List;
import java.util.Map;

/** What an ingest did with each input, the rows that it committed, and what went wrong after the commit. */
public record IngestSummary(List<InputReport> inputs, Map<String, Long> rowsByTable, List<String> warnings) {
    public boolean anyRead() {
        return inputs.stream().anyMatch(input -> input.status() != InputReport.Status.UNREADABLE);
    }

    public boolean anyProblem() {
        return inputs.stream().anyMatch(input -> !input.problems().isEmpty());
    }
}
