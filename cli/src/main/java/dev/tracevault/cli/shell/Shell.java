package dev.tracevault.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.cli.output.Units;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.Signals;

/** The interactive SQL prompt. Its history is never saved, because queries quote addresses and names. */
public final class Shell {
    private final Console console;
    private final QueryPrinter printer;

    public Shell(Console console, QueryPrinter printer) {
        this.console = console;
        this.printer = printer;
    }

    public void run() throws IOException {
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .provider("jni")
                .encoding(UTF_8)
                .dumb(true)
                .build()) {
            terminal.handle(Terminal.Signal.INT, signal -> printer.cancel());
            // JLine's dumb terminal does not handle signals itself, so Ctrl-C would otherwise end the shell instead of
            // the query.
            Signals.register("INT", () -> terminal.raise(Terminal.Signal.INT));
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .parser(new ShellParser())
                    .completer(new SqlCompleter(printer::tables))
                    .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P.> ")
                    .option(LineReader.Option.CASE_INSENSITIVE, true)
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build();
            console.tell("End a query with a semicolon. Tab completes, .help helps, Ctrl-D leaves.");
            for (String input = read(reader); !DotCommands.isQuit(input); input = read(reader)) {
                answer(input);
            }
        }
    }

    private static String read(LineReader reader) {
        try {
            return reader.readLine("tracevault> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return DotCommands.QUIT;
        }
    }

    private void answer(String input) throws IOException {
        try {
            if (DotCommands.isCommand(input)) {
                new DotCommands(console, printer.tables(), printer.policy()).run(input);
            } else {
                for (String statement : Script.parse(input).statements()) {
                    query(statement);
                }
            }
        } catch (TracevaultException e) {
            console.out().flush();
            console.complain(String.valueOf(e.getMessage()));
        }
    }

    private void query(String statement) throws IOException {
        long startNanos = System.nanoTime();
        long rows = printer.print(statement, TableStyle.EXACT);
        console.tell(
                "(" + Units.count(rows, "row") + ", " + Units.micros((System.nanoTime() - startNanos) / 1e3) + ")");
    }
}
