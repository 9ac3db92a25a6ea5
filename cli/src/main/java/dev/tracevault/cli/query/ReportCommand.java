package dev.tracevault.cli.query;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FilterOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.Parameter;
import dev.tracevault.query.internal.report.Report;
import dev.tracevault.query.internal.report.ReportQuery;
import dev.tracevault.query.internal.report.Reports;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** Each report is a subcommand whose options are the parameters of its SQL file. */
@Command(
        description = "Print a report, or list the reports.",
        synopsisSubcommandLabel = "[NAME]",
        commandListHeading = "Reports:%n")
public final class ReportCommand implements Subcommand {
    @Mixin
    private QueryOptions options;

    @Mixin
    private FilterOptions filters;

    @Option(
            names = "--show-sql",
            scope = ScopeType.INHERIT,
            description = "Print the report's SQL instead of running it.")
    private boolean showSql;

    @Parameters(hidden = true)
    private List<String> unknownWords = new ArrayList<>();

    public static CommandLine withEveryReport() {
        ReportCommand command = new ReportCommand();
        CommandLine parser = new CommandLine(command);
        Reports.all().forEach(report -> parser.addSubcommand(report.name(), command.new Named(report).specification()));
        return parser;
    }

    @Override
    public int run(Console console) throws IOException {
        rejectUnknownWords();
        if (showSql) {
            throw new UsageException("--show-sql needs the name of a report");
        }
        List<List<String>> rows = Reports.all().stream()
                .map(report -> List.of(report.name(), report.description()))
                .toList();
        options.format().write(console, ResultColumn.allText("report", "description"), rows, TableStyle.EXACT);
        return ExitStatus.DONE;
    }

    private void rejectUnknownWords() {
        if (!unknownWords.isEmpty()) {
            String names = Reports.all().stream().map(Report::name).collect(Collectors.joining(", "));
            throw new UsageException("there is no report '" + unknownWords.get(0) + "'; the reports are " + names);
        }
    }

    private final class Named implements Subcommand {
        private final Report report;
        private final Map<String, ArgSpec> parameters = new LinkedHashMap<>();

        Named(Report report) {
            this.report = report;
            report.parameters().forEach(parameter -> parameters.put(parameter.name(), argumentFor(parameter)));
        }

        CommandSpec specification() {
            CommandSpec specification = CommandSpec.wrapWithoutInspection(this);
            specification.usageMessage().description(literal(report.description()));
            parameters.values().forEach(specification::add);
            return specification;
        }

        @Override
        public int run(Console console) throws IOException {
            rejectUnknownWords();
            Map<String, String> arguments = arguments();
            ReportQuery query = checkedQuery(arguments);
            if (showSql) {
                for (String line : query.sql().strip().split("\n", -1)) {
                    console.print(line);
                }
            } else {
                try (QueryPrinter printer = options.open(console)) {
                    printer.print(query, TableStyle.of(report, arguments));
                }
            }
            return ExitStatus.DONE;
        }

        private Map<String, String> arguments() {
            Map<String, String> arguments = new HashMap<>();
            parameters.forEach(
                    (name, argument) -> argument.originalStringValues().forEach(value -> arguments.put(name, value)));
            return arguments;
        }

        private ReportQuery checkedQuery(Map<String, String> arguments) {
            try {
                return report.query(arguments, filters.scope(options.range()));
            } catch (IllegalArgumentException e) {
                throw new UsageException(e.getMessage());
            }
        }
    }

    private static ArgSpec argumentFor(Parameter parameter) {
        String label = parameter.name().toUpperCase(Locale.ROOT);
        if (parameter.defaultValue() == null) {
            return PositionalParamSpec.builder()
                    .paramLabel(label)
                    .type(String.class)
                    .required(true)
                    .description(literal(parameter.description()))
                    .build();
        }
        return OptionSpec.builder("--" + parameter.name())
                .paramLabel(label)
                .type(String.class)
                .description(literal(parameter.description() + " (default: " + parameter.defaultValue() + ")."))
                .build();
    }

    /** Picocli reads descriptions as format strings. */
    private static String literal(String text) {
        return text.replace("%", "%%");
    }
}
