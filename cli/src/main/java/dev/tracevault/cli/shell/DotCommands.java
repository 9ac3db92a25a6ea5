package dev.tracevault.cli.shell;

import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.Format;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.model.Table;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.SqlFunctions;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.view.Views;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shell's own commands, which start with a dot and need no semicolon. */
final class DotCommands {
    static final String QUIT = ".quit";
    static final List<String> NAMES = List.of(".tables", ".describe", ".schema", ".functions", ".help", QUIT);
    /** The column that every table gets from its daily partitions. */
    static final String DAY = "day";

    private static final Pattern QUIT_COMMANDS = Pattern.compile("\\s*(\\.?quit|\\.?exit|\\\\q)\\s*;?\\s*");
    private static final List<List<String>> HELP = List.of(
            List.of(".tables", "List the tables"),
            List.of(".describe TABLE", "List a table's columns; also .schema"),
            List.of(".functions", "List the functions that tracevault adds to SQL"),
            List.of(".quit, Ctrl-D", "Leave"),
            List.of("Ctrl-C", "Cancel the query"),
            List.of("Up, Ctrl-R", "Recall a query of this run"));

    private final Console console;
    private final List<Table> tables;
    private final ColumnPolicy policy;

    DotCommands(Console console, List<Table> tables, ColumnPolicy policy) {
        this.policy = policy;
        this.tables = tables;
        this.console = console;
    }

    static boolean isCommand(String input) {
        return input.strip().startsWith(".") || isQuit(input);
    }

    static boolean isQuit(String input) {
        return QUIT_COMMANDS.matcher(input).matches();
    }

    void run(String input) throws IOException {
        String[] words = input.replace(";", "").strip().split("\\s+", 2);
        switch (words[0]) {
            case ".help" -> show(ResultColumn.allText("type", "to"), HELP.stream());
            case ".tables" ->
                show(
                        ResultColumn.allText("table", "one row is"),
                        tables.stream().map(table -> List.of(table.name(), table.description())));
            case ".describe", ".schema" -> describe(table(words.length > 1 ? words[1] : ""));
            case ".functions" ->
                show(
                        ResultColumn.allText("function", "description"),
                        SqlFunctions.descriptions().stream()
                                .map(function -> List.of(function.signature(), function.text())));
            default -> throw new TracevaultException("there is no command " + words[0] + "; try .help");
        }
    }

    private Table table(String name) {
        return tables.stream()
                .filter(table -> table.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new TracevaultException(".describe takes one of "
                        + tables.stream().map(Table::name).collect(Collectors.joining(", "))));
    }

    private void describe(Table table) throws IOException {
        Stream<List<String>> stored = table.columns().stream()
                .map(column -> List.of(
                        column.name(),
                        column.type().name(),
                        Views.keyName(policy, table, column).orElse(""),
                        column.description()));
        List<String> day = List.of(DAY, "DATE", "", "The date of ts");
        show(ResultColumn.allText("column", "type", "key", "description"), Stream.concat(stored, Stream.of(day)));
    }

    private void show(List<ResultColumn> columns, Stream<List<String>> rows) throws IOException {
        Format.TABLE.write(console, columns, rows.toList(), TableStyle.EXACT);
    }
}
