package dev.tracevault.cli.ingest;

import dev.tracevault.cli.output.Units;
import dev.tracevault.ingest.commit.IngestSummary;
import dev.tracevault.ingest.commit.InputReport;
import dev.tracevault.ingest.commit.InputReport.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Words the summary of an ingest. Many inputs are shown as totals, but every problem is still named. */
final class SummaryText {
    private static final int MAX_LISTED_INPUTS = 10;

    private SummaryText() {}

    static List<String> lines(IngestSummary summary, Duration elapsed) {
        List<String> lines = new ArrayList<>();
        if (summary.inputs().size() <= MAX_LISTED_INPUTS) {
            summary.inputs().forEach(input -> describe(input.name(), List.of(input), lines));
        } else {
            describeMany(summary.inputs(), lines);
        }
        lines.addAll(hints(summary.inputs()));
        lines.add(outcome(summary, elapsed));
        summary.warnings().forEach(warning -> lines.add("Warning: " + warning));
        return lines;
    }

    /** Each hint once, with the inputs that it is about unless that is all of them. */
    private static List<String> hints(List<InputReport> inputs) {
        Map<String, List<String>> namesByHint = new LinkedHashMap<>();
        inputs.forEach(input -> input.hints().stream().distinct().forEach(hint -> namesByHint
                .computeIfAbsent(hint, unused -> new ArrayList<>())
                .add(input.name())));
        List<String> lines = new ArrayList<>();
        namesByHint.forEach((hint, names) -> {
            String others = names.size() > 1 ? " and " + Units.count(names.size() - 1) + " more" : "";
            lines.add("Hint: " + hint + (names.size() < inputs.size() ? " (" + names.get(0) + others + ")" : ""));
        });
        return lines;
    }

    private static void describeMany(List<InputReport> inputs, List<String> lines) {
        Map<Status, List<InputReport>> sound = new EnumMap<>(Status.class);
        for (InputReport input : inputs) {
            if (input.problems().isEmpty()) {
                sound.computeIfAbsent(input.status(), status -> new ArrayList<>())
                        .add(input);
            } else {
                describe(input.name(), List.of(input), lines);
            }
        }
        sound.values().forEach(alike -> describe(Units.count(alike.size(), "file"), alike, lines));
    }

    /** Describes inputs of one status together. */
    private static void describe(String label, List<InputReport> inputs, List<String> lines) {
        String kinds = inputs.stream().map(InputReport::kind).distinct().collect(Collectors.joining(", "));
        long records = inputs.stream().mapToLong(InputReport::records).sum();
        String size = Units.bytes((double) bytes(inputs));
        String result =
                switch (inputs.get(0).status()) {
                    case NEW -> Units.count(records, "record") + " (" + kinds + ", " + size + ")";
                    case GROWN -> "grown, " + Units.count(records, "new record") + " (" + kinds + ", " + size + ")";
                    case ALREADY_INGESTED -> "already ingested";
                    case UNREADABLE -> "skipped";
                };
        lines.add(label + ": " + result);

        Map<String, Long> notes = new TreeMap<>();
        for (InputReport input : inputs) {
            input.problems().forEach(problem -> lines.add("  " + problem));
            input.notes().forEach((cause, count) -> notes.merge(cause, count, Long::sum));
        }
        notes.forEach((cause, count) -> lines.add("  " + Units.count(count) + " × " + cause));
    }

    private static String outcome(IngestSummary summary, Duration elapsed) {
        String rows = summary.rowsByTable().entrySet().stream()
                .filter(table -> table.getValue() > 0)
                .map(table -> table.getKey() + " " + Units.count(table.getValue()))
                .collect(Collectors.joining(", "));
        if (rows.isEmpty()) {
            return summary.anyRead() ? "Nothing new; the vault is unchanged." : "Nothing was ingested.";
        }
        long bytes = bytes(summary.inputs().stream()
                .filter(input -> input.status() == Status.NEW || input.status() == Status.GROWN)
                .toList());
        double seconds = elapsed.toNanos() / 1e9;
        return "Read " + Units.bytes((double) bytes) + " in " + Units.micros(seconds * 1e6) + " ("
                + Units.bytes(bytes / seconds) + "/s). New rows: " + rows + ".";
    }

    private static long bytes(List<InputReport> inputs) {
        return inputs.stream().mapToLong(InputReport::bytes).sum();
    }
}
