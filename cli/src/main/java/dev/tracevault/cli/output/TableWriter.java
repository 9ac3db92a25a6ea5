package dev.tracevault.cli.output;

import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.Chart;
import dev.tracevault.query.internal.text.ResultWriter;
import dev.tracevault.query.internal.text.Values;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An aligned table. It holds one page of rows at a time, so a later page may need wider columns; the header is then
 * repeated. Only a result that fits one page gets a chart, as the scale depends on every row.
 */
final class TableWriter implements ResultWriter {
    private static final int PAGE_CHARACTERS = 1 << 20;
    // A cell longer than this shifts the rest of its own row, instead of widening the column for every row.
    private static final int MAX_COLUMN_WIDTH = 100;
    private static final int MIN_BAR_WIDTH = 8;
    private static final int MAX_BAR_WIDTH = 30;
    private static final String GAP = "  ";

    private record Row(List<String> cells, double charted) {}

    private final Writer out;
    private final List<ResultColumn> columns;
    private final List<String> header;
    private final TableStyle style;
    private final int screenWidth;
    private final int chartedColumn;
    private final int[] widths;
    private final List<Row> page = new ArrayList<>();
    private int pageCharacters;
    private boolean isFirstPage = true;
    private boolean needsHeader = true;

    TableWriter(Writer out, List<ResultColumn> columns, TableStyle style, int screenWidth) {
        this.out = out;
        this.columns = columns;
        List<String> names = ResultColumn.names(columns);
        this.header = names.stream().map(TerminalText::escape).toList();
        this.style = style;
        this.screenWidth = screenWidth;
        this.chartedColumn =
                style.chart().map(chart -> names.indexOf(chart.column())).orElse(-1);
        this.widths = new int[columns.size()];
        widenColumnsFor(header);
    }

    @Override
    public void row(List<? extends @Nullable Object> values) throws IOException {
        List<String> cells = new ArrayList<>(values.size());
        for (int column = 0; column < values.size(); column++) {
            cells.add(cell(column, values.get(column)));
        }
        widenColumnsFor(cells);
        double charted =
                chartedColumn >= 0 && values.get(chartedColumn) instanceof Number number ? number.doubleValue() : 0;
        page.add(new Row(cells, charted));
        if (pageCharacters >= PAGE_CHARACTERS) {
            writePage(row -> "");
        }
    }

    @Override
    public void finish() throws IOException {
        double[] series = page.stream().mapToDouble(Row::charted).toArray();
        double peak = Arrays.stream(series).max().orElse(0);
        if (!isFirstPage || peak <= 0) {
            writePage(row -> "");
        } else if (style.chart().orElseThrow().kind() == Chart.Kind.BARS) {
            int room = screenWidth
                    - Arrays.stream(widths).map(width -> width + GAP.length()).sum();
            int barWidth = room < MIN_BAR_WIDTH ? 0 : Math.min(room, MAX_BAR_WIDTH);
            writePage(row -> Charts.bar(row.charted() / peak, barWidth));
        } else {
            writePage(row -> "");
            String caption =
                    GAP + "peak " + Units.inColumn(columns.get(chartedColumn).name(), peak);
            int lineWidth = Math.max(MIN_BAR_WIDTH, screenWidth - caption.length());
            out.write("\n" + Charts.sparkline(series, peak, lineWidth) + caption + "\n");
        }
        out.flush();
    }

    private String cell(int column, @Nullable Object value) {
        if (value == null) {
            return style.humanUnits() ? "" : "NULL";
        }
        if (style.humanUnits() && Values.isNumeral(value)) {
            return Units.inColumn(columns.get(column).name(), (Number) value);
        }
        return TerminalText.escape(Values.text(value));
    }

    private void widenColumnsFor(List<String> cells) {
        for (int column = 0; column < widths.length; column++) {
            int width = Math.min(TerminalText.width(cells.get(column)), MAX_COLUMN_WIDTH);
            needsHeader |= width > widths[column];
            widths[column] = Math.max(widths[column], width);
            pageCharacters += cells.get(column).length() + GAP.length();
        }
    }

    private void writePage(Function<Row, String> bar) throws IOException {
        if (needsHeader) {
            out.write(isFirstPage ? "" : "\n");
            writeLine(header, "");
            writeLine(Arrays.stream(widths).mapToObj("─"::repeat).toList(), "");
        }
        for (Row row : page) {
            writeLine(row.cells(), bar.apply(row));
        }
        page.clear();
        pageCharacters = 0;
        isFirstPage = false;
        needsHeader = false;
    }

    private void writeLine(List<String> cells, String bar) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = cells.get(column);
            String padding = " ".repeat(Math.max(0, widths[column] - TerminalText.width(cell)));
            line.append(columns.get(column).type().isNumeric() ? padding + cell : cell + padding)
                    .append(GAP);
        }
        out.write(line.append(bar).toString().stripTrailing() + "\n");
    }
}
