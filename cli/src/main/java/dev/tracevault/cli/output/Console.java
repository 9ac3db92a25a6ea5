package dev.tracevault.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/**
 * A command's streams and environment. Results go to {@code out} or {@code bytesOut}, and everything else to {@code
 * err}.
 */
public record Console(
        InputStream in,
        Writer out,
        StandardOutput bytesOut,
        PrintWriter err,
        Terminal terminal,
        Map<String, String> environment) {
    /** Which streams are a terminal, and its width. */
    public record Terminal(boolean input, boolean output, boolean error, int columns) {
        public static final Terminal NONE = new Terminal(false, false, false, 80);
    }

    public static Console of(
            InputStream in, OutputStream out, OutputStream err, Terminal terminal, Map<String, String> environment) {
        Writer results = new BufferedWriter(new OutputStreamWriter(new StandardOutput(out), UTF_8), 1 << 16);
        return new Console(
                in, results, new StandardOutput(out), new PrintWriter(err, true, UTF_8), terminal, environment);
    }

    /** Writes one line of a result. */
    public void print(String line) throws IOException {
        out.write(TerminalText.escape(line) + "\n");
    }

    /** Writes one line to standard error. */
    public void tell(String line) {
        err.println(TerminalText.escape(line));
    }

    /** Writes an error to standard error. Its later lines are indented, so quoted text cannot pass for a message. */
    public void complain(String message) {
        List<String> lines = List.of(message.strip().split("\n", -1));
        tell("tracevault: " + lines.get(0));
        lines.stream().skip(1).forEach(line -> tell(line.isEmpty() ? line : "  " + line));
    }
}
