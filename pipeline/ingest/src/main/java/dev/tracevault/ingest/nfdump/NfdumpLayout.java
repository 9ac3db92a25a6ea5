package dev.tracevault.ingest.nfdump;

import dev.tracevault.netflow.NfdumpField;
import dev.tracevault.text.CsvRecords;
import dev.tracevault.text.JsonRecords;
import dev.tracevault.text.Separators;
import dev.tracevault.text.TextRecord;
import dev.tracevault.text.TextRecords;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.SequenceReader;

/** How one export's records are written, as told from its first characters. */
sealed interface NfdumpLayout {
    /** The format's name, as stored in {@code sources}. */
    String kind();

    /** Gives only the flow records, each with the names of its cells. */
    TextRecords open(Reader text) throws IOException;

    static Optional<NfdumpLayout> of(String head) throws IOException {
        if (NoFlows.TEXT.matcher(head).matches()) {
            return Optional.of(new NoFlows());
        }
        if (JsonRecords.startsIn(head)) {
            Json json = new Json(Json.WITHOUT_BRACKETS.matcher(head).lookingAt());
            boolean isFlow = json.open(new StringReader(head)).sample(1).stream()
                    .anyMatch(
                            first -> names(first.names(), NfdumpField.FIRST, NfdumpField.BYTES, NfdumpField.PROTOCOL));
            return isFlow ? Optional.of(json) : Optional.empty();
        }
        char separator = Separators.of(head);
        List<TextRecord> rows = CsvRecords.sample(head, separator);
        boolean isCsv = rows.stream().limit(20).anyMatch(NfdumpCsv::isHeader)
                || rows.stream().limit(1).anyMatch(NfdumpCsv::isOldRecord);
        return isCsv ? Optional.of(new Csv(separator)) : Optional.empty();
    }

    /** Whether these names include one for each of the fields. */
    static boolean names(List<String> names, NfdumpField... fields) {
        return Stream.of(fields).allMatch(field -> names.stream().anyMatch(name -> NfdumpField.named(name) == field));
    }

    record Csv(char separator) implements NfdumpLayout {
        @Override
        public String kind() {
            return "nfdump-csv";
        }

        @Override
        public TextRecords open(Reader text) throws IOException {
            return new NfdumpCsv(new CsvRecords(text, separator));
        }
    }

    /** With {@code -q}, nfdump leaves out the array's brackets but not its commas. */
    record Json(boolean lacksBrackets) implements NfdumpLayout {
        private static final Pattern WITHOUT_BRACKETS = Pattern.compile("\\s*+\\{[^}]*+}\\s*+,");

        @Override
        public String kind() {
            return "nfdump-json";
        }

        @Override
        public TextRecords open(Reader text) throws IOException {
            if (!lacksBrackets) {
                return new JsonRecords(text);
            }
            JsonRecords array = new JsonRecords(new SequenceReader(new StringReader("["), text, new StringReader("]")));
            return () -> {
                TextRecord object = array.next();
                return object == null
                        ? null
                        : new TextRecord(
                                object.line(), object.start() - 1, object.end() - 1, object.names(), object.cells());
            };
        }
    }

    /** What {@code -o json} prints when a filter matches nothing, which is not JSON. */
    record NoFlows() implements NfdumpLayout {
        private static final Pattern TEXT = Pattern.compile("\\[\\s*+No matching flows\\s*+]\\s*+");

        @Override
        public String kind() {
            return "nfdump-json";
        }

        @Override
        public TextRecords open(Reader text) throws IOException {
            text.transferTo(Writer.nullWriter());
            return () -> null;
        }
    }
}
