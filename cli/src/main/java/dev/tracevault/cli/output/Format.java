package dev.tracevault.cli.output;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.text.CsvWriter;
import dev.tracevault.query.internal.text.ResultWriter;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** The ways to write a result. */
public enum Format {
    TABLE,
    CSV,
    TSV,
    JSON;

    public ResultWriter open(Console console, List<ResultColumn> columns, TableStyle style) throws IOException {
        if (this == TABLE && style.summary().isPresent()) {
            return new SummarisedTable(console, columns, style, style.summary().get());
        }
        // Files and pipes get the text as it is stored. A terminal would act on control characters, so it gets them
        // escaped.
        boolean isTerminal = console.terminal().output();
        UnaryOperator<String> escape = isTerminal ? TerminalText::escape : UnaryOperator.identity();
        return switch (this) {
            case TABLE ->
                new TableWriter(
                        console.out(),
                        columns,
                        isTerminal ? style : TableStyle.EXACT,
                        console.terminal().columns());
            case CSV -> new CsvWriter(console.out(), ResultColumn.names(columns), escape);
            case TSV -> new TsvWriter(console.out(), ResultColumn.names(columns), escape);
            case JSON -> new JsonLinesWriter(console.out(), columns, isTerminal);
        };
    }

    public void write(Console console, List<ResultColumn> columns, List<? extends List<?>> rows, TableStyle style)
            throws IOException {
        ResultWriter writer = open(console, columns, style);
        for (List<?> row : rows) {
            writer.row(row);
        }
        writer.finish();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
