package dev.tracevault.cli.internal.output;

import dev.tracevault.query.internal.report.Chart;
import java.util.Optional;

/** How a table looks in a terminal. Anywhere else it is {@link #EXACT}. */
public record TableStyle(boolean humanUnits, Optional<Chart> chart) {
    public static final TableStyle EXACT = new TableStyle(false, Optional.empty());
    public static final TableStyle HUMAN = new TableStyle(true, Optional.empty());
}
