package dev.tracevault.text;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Every row of delimited text (RFC 4180, with any separator), blank ones and the header included. */
public final class CsvRecords implements TextRecords {
    private final RecordLimit limit;
    private final CSVParser parser;
    private final Iterator<CSVRecord> rows;

    public CsvRecords(Reader text, char separator) throws IOException {
        limit = new RecordLimit(text);
        parser = CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .get()
                .parse(limit);
        rows = parser.iterator();
    }

    /** The first rows that are not blank. */
    public static List<TextRecord> sample(String text, char separator) throws IOException {
        return new CsvRecords(new StringReader(text), separator)
                .sample(500).stream().filter(row -> row.width() > 0).toList();
    }

    @Override
    public @Nullable TextRecord next() throws IOException {
        long line = parser.getCurrentLineNumber() + 1;
        limit.beginRecord(line);
        try {
            return rows.hasNext() ? convert(rows.next(), line) : null;
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CSVException) {
                throw new BadTextException("a quote in the row at line " + line + " is not closed at the end of its"
                        + " cell; put such a cell in quotes, and double the quotes inside it");
            }
            throw requireNonNull(e.getCause());
        }
    }

    private static TextRecord convert(CSVRecord row, long line) {
        List<String> cells = new ArrayList<>(row.size());
        long end = row.getCharacterPosition();
        for (String cell : row.values()) {
            cells.add(TextRecord.trim(cell));
            end += cell.length() + 1;
        }
        return new TextRecord(line, row.getCharacterPosition(), end, List.of(), cells);
    }
}
