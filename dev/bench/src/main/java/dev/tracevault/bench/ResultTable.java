package dev.tracevault.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;

/** The results as a Markdown table. */
final class ResultTable {
    private ResultTable() {}

    static String markdown(Map<Contender, List<Measurement>> results, List<String> absent) {
        StringBuilder table = new StringBuilder("""
                | Command | Computes | Median s | Range s | CPU s | MB/s | Peak RSS MB | Against the first |
                |---|---|--:|--:|--:|--:|--:|--:|
                """);
        var first = results.entrySet().iterator().next();
        double baseline = cost(first.getKey(), first.getValue());
        results.forEach((contender, runs) -> table.append(row(contender, runs, baseline)));
        if (!absent.isEmpty()) {
            table.append("\nNot installed: ").append(String.join(", ", absent)).append(".\n");
        }
        return table.toString();
    }

    private static String row(Contender contender, List<Measurement> runs, double baseline) {
        double seconds = median(runs, Measurement::seconds);
        var range = runs.stream().mapToDouble(Measurement::seconds).summaryStatistics();
        return new StringJoiner(" | ", "| ", " |\n")
                .add(contender.name())
                .add(contender.computes())
                .add(number("%.2f", seconds))
                .add(number("%.2f", range.getMin()) + "-" + number("%.2f", range.getMax()))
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
