package dev.tracevault.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.text.JsonColumns;
import dev.tracevault.query.internal.text.ResultWriter;
import dev.tracevault.query.internal.text.Values;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes one JSON object on each line. It buffers the first rows, so that {@link JsonColumns} can see which columns
 * have numbers too large for a double.
 */
final class JsonLinesWriter implements ResultWriter {
    private static final int MAX_BUFFERED_BYTES = 4 << 20;
    private static final int CELL_BYTES = 24;

    private final JsonGenerator json;
    private final List<String> keys;
    private final JsonColumns types;
    private final List<List<? extends @Nullable Object>> buffered = new ArrayList<>();
    private long seenBytes;

    JsonLinesWriter(Writer out, List<ResultColumn> columns, boolean asciiOnly) throws IOException {
        JsonFactory factory = new JsonFactoryBuilder()
                .rootValueSeparator("")
                .configure(JsonWriteFeature.ESCAPE_NON_ASCII, asciiOnly)
                .build();
        this.json = factory.createGenerator(out);
        this.keys = distinct(ResultColumn.names(columns));
        this.types = new JsonColumns(columns);
    }

    /** Adds _2, _3 and so on to repeated column names, because a JSON reader keeps only one value for each key. */
    private static List<String> distinct(List<String> columns) {
        Set<String> keys = new LinkedHashSet<>();
        for (String column : columns) {
            String key = column;
            for (int copy = 2; !keys.add(key); copy++) {
                key = column + "_" + copy;
            }
        }
        return List.copyOf(keys);
    }

    @Override
    public void row(List<? extends @Nullable Object> values) throws IOException {
        types.inspect(values);
        buffered.add(values);
        for (Object value : values) {
            seenBytes += CELL_BYTES + (value instanceof String text ? text.length() : 0);
        }
        if (seenBytes > MAX_BUFFERED_BYTES) {
            writeBuffered();
        }
    }

    private void writeBuffered() throws IOException {
        for (List<? extends @Nullable Object> values : buffered) {
            json.writeStartObject();
            for (int i = 0; i < keys.size(); i++) {
                json.writeFieldName(keys.get(i));
                write(types.jsonOf(i, values.get(i)));
            }
            json.writeEndObject();
            json.writeRaw('\n');
        }
        buffered.clear();
    }

    private void write(@Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Boolean truth) {
            json.writeBoolean(truth);
        } else if (value instanceof Number) {
            json.writeNumber(Values.text(value));
        } else {
            json.writeString((String) value);
        }
    }

    @Override
    public void finish() throws IOException {
        writeBuffered();
        json.flush();
    }
}
