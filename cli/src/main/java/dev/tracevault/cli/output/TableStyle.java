package dev.tracevault.cli.output;

import dev.tracevault.query.internal.report.Chart;
import dev.tracevault.query.internal.report.Report;
import dev.tracevault.query.internal.report.Summary;
import java.util.Map;
import java.util.Optional;

/** How a table looks in a terminal. In a file or a pipe, a table has exact values and no chart. */
public record TableStyle(boolean humanUnits, Optional<Chart> chart, Optional<Summary> summary) {
    public static final TableStyle EXACT = new TableStyle(false, Optional.empty(), Optional.empty());
    public static final TableStyle HUMAN = new TableStyle(true, Optional.empty(), Optional.empty());

    public static TableStyle of(Report report, Map<String, String> arguments) {
        return new TableStyle(true, report.chart(arguments), report.summary(arguments));
    }
}
