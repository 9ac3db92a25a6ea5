package dev.tracevault.ingest.table;

import dev.tracevault.model.Source;
import dev.tracevault.text.JsonRecords;
import dev.tracevault.text.TextRecord;
import dev.tracevault.text.TextRecords;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table whose rows are JSON objects. */
record JsonRows(String text, int titleLines) implements TableRows {
    /**
     * Matches lines of words above the first object. Lines with a quote or a tab are more likely rows of delimited
     * text.
     */
    private static final Pattern TITLE = Pattern.compile("(?:[^\"\t{\\[\r\n]*+\\R){1,20}+(?=\\s*+\\[?\\s*+\\{\\s*+\")");

    /** Empty unless the text is JSON. */
    static Optional<TableRows> of(String text) {
        if (JsonRecords.startsIn(text)) {
            return Optional.of(new JsonRows(text, 0));
        }
        Matcher title = TITLE.matcher(text);
        if (!title.lookingAt()) {
            return Optional.empty();
        }
        // The title's line breaks stay, so that error messages give the right line number.
        return Optional.of(new JsonRows(title.group().replaceAll("\\V", "") + text.substring(title.end()), (int)
                title.group().lines().filter(line -> !line.isBlank()).count()));
    }

    @Override
    public String kind() {
        return "json";
    }

    @Override
    public List<String> declaredColumns() {
        return List.of();
    }

    @Override
    public boolean suitsDecimalCommas() {
        return false;
    }

    @Override
    public TextRecords open(Source account) throws IOException {
        TableRows.noteTitle(account, titleLines);
        JsonRecords objects = new JsonRecords(new StringReader(text));
        return new TextRecords() {
            private List<String> keys = List.of();
            private List<String> names = List.of();

            @Override
            public @Nullable TextRecord next() throws IOException {
                TextRecord object = objects.next();
                if (object == null) {
                    return null;
                }
                if (object.names().size() > MAX_COLUMNS) {
                    throw TableRows.tooManyColumns();
                }
                if (!object.names().equals(keys)) {
                    keys = object.names();
                    names = ColumnNames.of(keys);
                }
                return new TextRecord(object.line(), object.start(), object.end(), names, object.cells());
            }
        };
    }
}
