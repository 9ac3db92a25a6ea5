package dev.tracevault.text;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON objects, one after another or in arrays. A nested value is given as its JSON text. */
public final class JsonRecords implements TextRecords {
    private static final Pattern START = Pattern.compile("\\s*+(\\[\\s*+)?\\{|\\s*+\\[\\s*+]");

    private static final int MAX_DEPTH = 500;
    private static final int MAX_NAME_LENGTH = 50_000;
    private static final int MAX_DIGITS = 1000;

    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNameLength(MAX_NAME_LENGTH)
                    .maxNumberLength(MAX_DIGITS)
                    .build())
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(JsonReadFeature.ALLOW_YAML_COMMENTS)
            .build();

    private final RecordLimit limit;
    private final JsonParser parser;

    public JsonRecords(Reader text) throws IOException {
        limit = new RecordLimit(text);
        parser = JSON.createParser(limit);
    }

    /** Whether text starts like JSON records, after any lines of comment. */
    public static boolean startsIn(String text) {
        return START.matcher(text.lines()
                        .dropWhile(line -> line.isBlank() || line.startsWith("#") || line.startsWith("//"))
                        .limit(20)
                        .collect(joining("\n")))
                .lookingAt();
    }

    @Override
    public @Nullable TextRecord next() throws IOException {
        limit.beginRecord(parser.currentLocation().getLineNr());
        try {
            JsonToken token = parser.nextToken();
            while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
                token = parser.nextToken();
            }
            if (token != null && token != JsonToken.START_OBJECT) {
                throw new BadTextException("line "
                        + parser.currentTokenLocation().getLineNr() + " holds a JSON value that is not an object");
            }
            return token == null ? null : readObject();
        } catch (StreamConstraintsException e) {
            throw new BadTextException(
                    "the JSON at line " + parser.currentLocation().getLineNr()
                            + " is past a limit: " + MAX_DEPTH + " levels of nesting, " + MAX_NAME_LENGTH
                            + " characters in a name, or " + MAX_DIGITS + " digits in a number");
        } catch (JsonProcessingException e) {
            // Jackson's own message quotes the text.
            throw new BadTextException("the JSON is cut short or malformed at line "
                    + parser.currentLocation().getLineNr());
        }
    }

    private TextRecord readObject() throws IOException {
        JsonLocation start = parser.currentTokenLocation();
        List<String> names = new ArrayList<>();
        List<String> cells = new ArrayList<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            names.add(name);
            cells.add(readValue());
        }
        return new TextRecord(
                start.getLineNr(),
                start.getCharOffset(),
                parser.currentLocation().getCharOffset(),
                names,
                cells);
    }

    private String readValue() throws IOException {
        JsonToken token = parser.nextToken();
        if (!token.isStructStart()) {
            return token == JsonToken.VALUE_NULL ? "" : TextRecord.trim(parser.getText());
        }
        StringWriter nested = new StringWriter();
        try (JsonGenerator copy = JSON.createGenerator(nested)) {
            copy.copyCurrentStructure(parser);
        }
        return nested.toString();
    }
}
