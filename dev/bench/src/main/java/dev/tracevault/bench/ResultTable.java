package dev.tracevault.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;

/** A benchmark's results as one Markdown table. Each group's first row is bold, and the others are compared with it. */
final class ResultTable {
    private ResultTable() {}

    static String markdown(List<Map<Contender, List<Measurement>>> groups, List<String> absent) {
        StringBuilder table = new StringBuilder("""
                | Command | Computes | Seconds | CPU s | MB/s | Peak RSS MB | Ratio |
                |---|---|--:|--:|--:|--:|--:|
                """);
        for (Map<Contender, List<Measurement>> results : groups) {
            var first = results.entrySet().iterator().next();
            double baseline = cost(first.getKey(), first.getValue());
            results.forEach((contender, runs) ->
                    table.append(row(contender, runs, contender.equals(first.getKey()), baseline)));
        }
        if (!absent.isEmpty()) {
            table.append("\nNot installed: ").append(String.join(", ", absent)).append(".\n");
        }
        return table.toString();
    }

    private static String row(Contender contender, List<Measurement> runs, boolean isFirst, double baseline) {
        double seconds = median(runs, Measurement::seconds);
        var range = runs.stream().mapToDouble(Measurement::seconds).summaryStatistics();
        return new StringJoiner(" | ", "| ", " |\n")
                .add(isFirst ? "**" + contender.name() + "**" : contender.name())
                .add(contender.computes())
                .add(number("%.2f", seconds)
                        + (runs.size() == 1
                                ? ""
                                : String.format(Locale.ROOT, " (%.2f-%.2f)", range.getMin(), range.getMax())))
                .add(number("%.2f", median(runs, Measurement::cpuSeconds)))
                .add(contender.inputBytes() == 0 ? "" : number("%.0f", contender.inputBytes() / seconds / 1e6))
                .add(number(
                        "%.0f",
                        runs.stream()
                                        .mapToDouble(Measurement::peakResidentBytes)
                                        .max()
                                        .orElseThrow()
                                / 1e6))
                .add(number("%.2f×", cost(contender, runs) / baseline))
                .toString();
    }

    /** Seconds per byte, so that a slow peer can be given less input. */
    private static double cost(Contender contender, List<Measurement> runs) {
        return median(runs, Measurement::seconds) / Math.max(1, contender.inputBytes());
    }

    static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private static String number(String format, double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
    }
}
