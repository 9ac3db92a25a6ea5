package dev.tracevault.cli.output;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.text.CsvWriter;
import dev.tracevault.query.internal.text.ResultWriter;
import java.io.IOException;
import java.io.Writer;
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
        boolean isTerminal = console.terminal().output();
        return this == TABLE
                ? new TableWriter(
                        console.out(),
                        columns,
                        isTerminal ? style : TableStyle.EXACT,
                        console.terminal().columns())
                : open(console.out(), columns, isTerminal);
    }

    /** Opens a writer for a file, which gets the text as it is stored. */
    public ResultWriter open(Writer file, List<ResultColumn> columns) throws IOException {
        return open(file, columns, false);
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

    private ResultWriter open(Writer out, List<ResultColumn> columns, boolean isTerminal) throws IOException {
        // A terminal would act on control characters, so it gets them escaped.
        UnaryOperator<String> escape = isTerminal ? TerminalText::escape : UnaryOperator.identity();
        return switch (this) {
            case CSV -> new CsvWriter(out, ResultColumn.names(columns), escape);
            case TSV -> new TsvWriter(out, ResultColumn.names(columns), escape);
            case JSON -> new JsonLinesWriter(out, columns, isTerminal);
            case TABLE -> throw new IllegalStateException("a table is laid out for a console");
        };
    }
}
