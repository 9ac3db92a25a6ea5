package dev.tracevault.logs.syslog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tracevault.model.RowWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a line of {@code journalctl -o json}. The fields are those of systemd.journal-fields(7). */
public final class JournalSyntax {

    private static final JsonFactory JSON = new JsonFactory();
    private static final Set<String> WANTED = Set.of(
            "_SOURCE_REALTIME_TIMESTAMP",
            "__REALTIME_TIMESTAMP",
            "_HOSTNAME",
            "SYSLOG_IDENTIFIER",
            "_COMM",
            "_PID",
            "SYSLOG_PID",
            "MESSAGE");

    private JournalSyntax() {}

    /** Returns null unless the line is one whole object with a time. */
    public static @Nullable Entry read(String text) {
        if (!text.contains("_REALTIME_TIMESTAMP")) {
            return null;
        }
        try {
            Map<String, String> fields = fields(text);
            long micros = Long.parseLong(either(fields, "_SOURCE_REALTIME_TIMESTAMP", "__REALTIME_TIMESTAMP"));
            if (micros < 0 || micros > RowWriter.MAX_MICROS) {
                return null;
            }
            return new Entry(
                    Timestamp.ofEpochMicros(micros),
                    fields.getOrDefault("_HOSTNAME", ""),
                    either(fields, "SYSLOG_IDENTIFIER", "_COMM"),
                    either(fields, "_PID", "SYSLOG_PID"),
                    fields.getOrDefault("MESSAGE", "").strip());
        } catch (IOException | NumberFormatException e) {
            return null;
        }
    }

    private static String either(Map<String, String> fields, String preferred, String other) {
        return fields.getOrDefault(preferred, fields.getOrDefault(other, ""));
    }

    private static Map<String, String> fields(String text) throws IOException {
        Map<String, String> fields = new HashMap<>();
        try (JsonParser json = JSON.createParser(text)) {
            json.nextToken();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                if (json.nextToken() == JsonToken.VALUE_NULL || !WANTED.contains(name)) {
                    json.skipChildren();
                } else {
                    fields.put(name, value(json));
                }
            }
            return json.nextToken() == null ? fields : Map.of();
        }
    }

    /** An array holds the bytes of a value that is not printable, or the values of a repeated field; the first wins. */
    private static String value(JsonParser json) throws IOException {
        if (!json.isExpectedStartArrayToken()) {
            String text = json.getText();
            json.skipChildren();
            return text;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (json.hasToken(JsonToken.VALUE_NUMBER_INT)) {
                bytes.write(json.getIntValue());
            } else if (json.hasToken(JsonToken.VALUE_STRING) && bytes.size() == 0) {
                bytes.writeBytes(json.getText().getBytes(UTF_8));
            }
            json.skipChildren();
        }
        return bytes.toString(UTF_8);
    }
}
