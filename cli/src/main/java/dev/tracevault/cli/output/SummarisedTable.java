package dev.tracevault.cli.output;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.Chart;
import dev.tracevault.query.internal.report.Summary;
import dev.tracevault.query.internal.text.ResultWriter;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table without its summary columns, whose values repeat from row to row, and then those columns as a second
 * table.
 */
final class SummarisedTable implements ResultWriter {
    private final Console console;
    private final List<ResultColumn> columns;
    private final TableStyle summaryStyle;
    private final List<Integer> rowIndexes;
    private final List<Integer> summaryIndexes;
    private final ResultWriter rows;
    private final Set<List<?>> summaries = new LinkedHashSet<>();

    SummarisedTable(Console console, List<ResultColumn> columns, TableStyle style, Summary summary) throws IOException {
        this.console = console;
        this.columns = columns;
        this.summaryStyle = new TableStyle(style.humanUnits(), Optional.empty(), Optional.empty());
        this.rowIndexes = indexesOf(name -> !summary.columns().contains(name));
        this.summaryIndexes = indexesOf(
                name -> summary.columns().contains(name) || summary.key().equals(name));
        // With the key column, the rows hold several series, which one sparkline cannot show.
        Optional<Chart> chart =
                style.chart().filter(unused -> !ResultColumn.names(columns).contains(summary.key()));
        this.rows = Format.TABLE.open(
                console, pick(columns, rowIndexes), new TableStyle(style.humanUnits(), chart, Optional.empty()));
    }

    @Override
    public void row(List<? extends @Nullable Object> values) throws IOException {
        rows.row(pick(values, rowIndexes));
        summaries.add(pick(values, summaryIndexes));
    }

    @Override
    public void finish() throws IOException {
        rows.finish();
        if (!summaries.isEmpty()) {
            console.print("");
            Format.TABLE.write(console, pick(columns, summaryIndexes), List.copyOf(summaries), summaryStyle);
        }
    }

    private List<Integer> indexesOf(Predicate<String> isWanted) {
        return IntStream.range(0, columns.size())
                .filter(index -> isWanted.test(columns.get(index).name()))
                .boxed()
                .toList();
    }

    private static <T extends @Nullable Object> List<T> pick(List<T> values, List<Integer> indexes) {
        return indexes.stream().map(values::get).toList();
    }
}
