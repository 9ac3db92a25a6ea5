package dev.tracevault.ingest.commit;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What an ingest did with each input, the rows that it committed, and what went wrong after the commit.
 *
 * @param replacedByTable the rows that the new ones have taken the place of
 * @param rebuilt describes the rows that came back in the place of damaged files
 * @param stillMissing says why other such rows, which may be from these inputs, did not
 */
public record IngestSummary(
        List<InputReport> inputs,
        Map<String, Long> rowsByTable,
        List<String> warnings,
        Map<String, Long> replacedByTable,
        List<String> rebuilt,
        List<String> stillMissing) {
    public IngestSummary(List<InputReport> inputs, Map<String, Long> rowsByTable, List<String> warnings) {
        this(inputs, rowsByTable, warnings, Map.of(), List.of(), List.of());
    }

    /** The summary of an ingest that has committed nothing. */
    public static IngestSummary ofRefused(List<InputReport> refused) {
        return new IngestSummary(refused, Map.of(), List.of());
    }

    public IngestSummary withRefused(List<InputReport> refused) {
        return new IngestSummary(
                Stream.concat(inputs.stream(), refused.stream()).toList(),
                rowsByTable,
                warnings,
                replacedByTable,
                rebuilt,
                stillMissing);
    }

    public IngestSummary withRebuilt(List<String> rows, List<String> failures) {
        return new IngestSummary(inputs, rowsByTable, warnings, replacedByTable, rows, failures);
    }

    public boolean anyRead() {
        return inputs.stream().anyMatch(input -> input.status() != InputReport.Status.UNREADABLE);
    }

    public boolean anyProblem() {
        return !stillMissing.isEmpty()
                || inputs.stream().anyMatch(input -> !input.problems().isEmpty());
    }
}
