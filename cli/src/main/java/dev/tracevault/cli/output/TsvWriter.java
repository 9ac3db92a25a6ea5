package dev.tracevault.cli.output;

import dev.tracevault.query.internal.text.ResultWriter;
import dev.tracevault.query.internal.text.Values;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tab-separated values for cut and awk: one line a row, never quoted. */
final class TsvWriter implements ResultWriter {
    private final Writer out;
    private final UnaryOperator<String> escape;

    TsvWriter(Writer out, List<String> columns, UnaryOperator<String> escape) throws IOException {
        this.out = out;
        this.escape = escape;
        row(columns);
    }

    @Override
    public void row(List<? extends @Nullable Object> values) throws IOException {
        StringJoiner line = new StringJoiner("\t", "", "\n");
        for (Object value : values) {
            line.add(value == null ? "" : cell(Values.text(value)));
        }
        out.write(line.toString());
    }

    private String cell(String text) {
        return escape.apply(text.replace("\\", "\\\\")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\r", "\\r"));
    }

    @Override
    public void finish() throws IOException {
        out.flush();
    }
}
