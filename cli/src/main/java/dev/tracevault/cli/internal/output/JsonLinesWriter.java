package dev.tracevault.cli.internal.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.tracevault.query.internal.text.ResultWriter;
import dev.tracevault.query.internal.text.Values;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One JSON object a line. */
final class JsonLinesWriter implements ResultWriter {
    private final JsonGenerator json;
    private final List<String> keys;

    JsonLinesWriter(Writer out, List<String> columns, boolean asciiOnly) throws IOException {
        JsonFactory factory = new JsonFactoryBuilder()
                .rootValueSeparator("")
                .configure(JsonWriteFeature.ESCAPE_NON_ASCII, asciiOnly)
                .build();
        this.json = factory.createGenerator(out);
        this.keys = distinct(columns);
    }

    /** A result may repeat a column's name, but readers of JSON would keep only one of the values. */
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
        json.writeStartObject();
        for (int i = 0; i < keys.size(); i++) {
            json.writeFieldName(keys.get(i));
            write(values.get(i));
        }
        json.writeEndObject();
        json.writeRaw('\n');
    }

    private void write(@Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Boolean truth) {
            json.writeBoolean(truth);
        } else if (Values.isNumeral(value)) {
            json.writeNumber(Values.text(value));
        } else {
            json.writeString(Values.text(value));
        }
    }

    @Override
    public void finish() throws IOException {
        json.flush();
    }
}
