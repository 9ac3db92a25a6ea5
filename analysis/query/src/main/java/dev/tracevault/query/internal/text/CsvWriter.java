package dev.tracevault.query.internal.text;

import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** CSV (RFC 4180) that is safe to open in a spreadsheet. */
public final class CsvWriter implements ResultWriter {
    // Matches the start of text that a spreadsheet may run as a formula. Spreadsheets skip leading blanks, and some
    // accept the full-width signs.
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{C}]*+[-=+@－＝＋＠]");

    private static final DateTimeFormatter MICROSECONDS =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    private final CSVPrinter printer;
    private final UnaryOperator<String> escape;

    public CsvWriter(Writer out, List<String> columns, UnaryOperator<String> escape) throws IOException {
        this.printer = new CSVPrinter(
                out, CSVFormat.RFC4180.builder().setRecordSeparator('\n').get());
        this.escape = escape;
        row(columns);
    }

    @Override
    public void row(List<? extends @Nullable Object> values) throws IOException {
        for (Object value : values) {
            printer.print(value == null ? "" : cell(value));
        }
        printer.println();
    }

    private String cell(Object value) {
        String text = escape.apply(value instanceof Instant time ? timeText(time) : Values.text(value));
        return !Values.isNumeral(value) && FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    /**
     * Writes six decimals even for whole seconds, because pandas and spreadsheets infer a column's format from its
     * first row.
     */
    private static String timeText(Instant time) {
        return time.truncatedTo(ChronoUnit.MICROS).equals(time) ? MICROSECONDS.format(time) : time.toString();
    }

    @Override
    public void finish() throws IOException {
        printer.flush();
    }
}
