package dev.tracevault.ingest.table;

import dev.tracevault.model.Source;
import dev.tracevault.text.BadTextException;
import dev.tracevault.text.CsvRecords;
import dev.tracevault.text.Separators;
import dev.tracevault.text.TextRecord;
import dev.tracevault.text.TextRecords;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A table of delimited text, or a list with one value on each line. */
final class DelimitedRows implements TableRows {
    private static final Pattern RULE = Pattern.compile("[-=_+| ]+");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?|sum:?");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("\\s[#;]");

    private final String text;
    private final char separator;
    private final Header header;
    private final List<String> names;

    DelimitedRows(String text, TableOptions options) throws IOException {
        this.text = text;
        this.separator = Separators.of(text);
        // Reading the first row directly reports why it cannot be read, which taking a sample does not.
        new CsvRecords(new StringReader(text), separator).next();
        List<TextRecord> sample = CsvRecords.sample(text, separator);
        this.header = Header.find(sample, options);
        if (sample.stream().anyMatch(row -> row.width() > MAX_COLUMNS)) {
            throw TableRows.tooManyColumns();
        }
        List<String> headings = header.headings().isEmpty() ? inventHeadings(sample) : header.headings();
        this.names = ColumnNames.of(headings.subList(0, Math.min(headings.size(), MAX_COLUMNS)));
    }

    @Override
    public String kind() {
        return switch (separator) {
            case Separators.NONE -> "list";
            case '\t' -> "tsv";
            default -> "csv";
        };
    }

    @Override
    public List<String> declaredColumns() {
        return IntStream.range(0, Math.min(names.size(), header.headings().size()))
                .filter(index -> !header.headings().get(index).isEmpty())
                .mapToObj(names::get)
                .toList();
    }

    @Override
    public boolean suitsDecimalCommas() {
        return separator != ',' && separator != Separators.NONE;
    }

    @Override
    public TextRecords open(Source account) throws IOException {
        if (header.headings().isEmpty()) {
            account.hint("the first row holds values, so it is not taken for a header; name the columns with"
                    + " --columns, or give --header-line");
        }
        TableRows.noteTitle(account, header.titleLines());
        CsvRecords rows = new CsvRecords(new StringReader(text), separator);
        return () -> {
            for (TextRecord row = rows.next(); row != null; row = rows.next()) {
                if (row.line() >= header.firstRowLine() && row.width() > 0 && isData(row, account)) {
                    return named(row, account);
                }
            }
            return null;
        };
    }

    private boolean isData(TextRecord row, Source account) {
        if (Header.isComment(row, header.size())) {
            account.note("comments between rows, left out");
        } else if (row.cells().equals(header.headings())) {
            account.note("repeats of the header, left out");
        } else if (row.cells().stream()
                .allMatch(cell -> cell.isEmpty() || RULE.matcher(cell).matches())) {
            account.note("ruled lines, left out");
        } else {
            return true;
        }
        return false;
    }

    private TextRecord named(TextRecord row, Source account) throws BadTextException {
        if (row.width() > names.size()) {
            throw new BadTextException("line " + row.line() + " has " + row.width() + " cells, but the table has "
                    + names.size() + " columns; quote the cells that hold the separator, or give --header-line");
        }
        if (row.cells().size() < names.size()
                && row.cells().size() < declaredColumns().size()) {
            account.note("rows with too few cells, filled up with NULL");
        }
        if (TOTAL.matcher(row.cells().get(0)).matches()) {
            account.hint(
                    "a row that looks like a spreadsheet's total was loaded as any other, so sums will include it");
        }
        List<String> cells = separator == Separators.NONE
                ? List.of(withoutComment(row.cells().get(0)))
                : row.cells().subList(0, row.width());
        return new TextRecord(row.line(), row.start(), row.end(), names, cells);
    }

    private static String withoutComment(String line) {
        String value = TRAILING_COMMENT.split(line, 2)[0].strip();
        return value.length() < line.length() && Addresses.isAddressOrNetwork(value) ? value : line;
    }

    private List<String> inventHeadings(List<TextRecord> sample) {
        List<String> headings = new ArrayList<>(Collections.nCopies(header.size(), header.size() == 1 ? "value" : ""));
        sample.stream()
                .filter(row -> row.line() >= header.firstRowLine())
                .flatMapToInt(row -> IntStream.range(0, Math.min(row.width(), header.size()))
                        .filter(index -> Addresses.isAddressOrNetwork(
                                withoutComment(row.cells().get(index)))))
                .findFirst()
                .ifPresent(index -> headings.set(index, "ip"));
        return headings;
    }
}
