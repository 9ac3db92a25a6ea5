package dev.tracevault.cli.query;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.cli.options.FilterOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.cli.output.QueryPrinter;
import dev.tracevault.cli.output.TableStyle;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.query.internal.ResultColumn;
import dev.tracevault.query.internal.report.Parameter;
import dev.tracevault.query.internal.report.Report;
import dev.tracevault.query.internal.report.ReportQuery;
import dev.tracevault.query.internal.report.Reports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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

    /** Declared for the parser and the help. {@link #addReports} has read the option before parsing. */
    @Mixin
    ReportFolders folders;

    @Option(
            names = "--show-sql",
            scope = ScopeType.INHERIT,
            description = "Print the report's SQL instead of running it.")
    private boolean showSql;

    @Parameters(hidden = true)
    private List<String> unknownWords = new ArrayList<>();

    private List<Path> userFolders = List.of();

    /**
     * Adds the reports that the arguments may name, if {@code parser} is this command's. Call it before parsing, because
     * the parser must know a report's name and options.
     */
    public static void addReports(@Nullable CommandLine parser, String[] arguments) {
        if (parser == null || !(parser.getCommand() instanceof ReportCommand command)) {
            return;
        }
        command.userFolders = ReportFolders.findIn(arguments);
        List<String> words = List.of(arguments);
        List<Report> named = Reports.among(words);
        boolean needsAll =
                named.isEmpty() || !command.userFolders.isEmpty() || words.contains("--help") || words.contains("-h");
        for (Report report : needsAll ? command.reports().values() : named) {
            report.path().ifPresent(file -> requireNewOptionNames(parser.getCommandSpec(), report, file));
            parser.addSubcommand(report.name(), command.new ReportSubcommand(report).specification());
        }
    }

    @Override
    public int run(Console console) throws IOException {
        rejectUnknownWords();
        if (showSql) {
            throw new UsageException("--show-sql needs the name of a report");
        }
        List<List<String>> rows = reports().values().stream()
                .map(report -> List.of(report.name(), report.description()))
                .toList();
        options.format().write(console, ResultColumn.allText("report", "description"), rows, TableStyle.EXACT);
        return ExitStatus.DONE;
    }

    private Map<String, Report> reports() {
        return Reports.load(userFolders);
    }

    private static void requireNewOptionNames(CommandSpec command, Report report, Path file) {
        for (Parameter parameter : report.parameters()) {
            if (parameter.defaultValue() != null && command.findOption("--" + parameter.name()) != null) {
                throw new TracevaultException(file + " is not a report: every report has --" + parameter.name()
                        + " already; give the parameter another name");
            }
        }
    }

    private void rejectUnknownWords() {
        if (!unknownWords.isEmpty()) {
            String names = String.join(", ", reports().keySet());
            throw new UsageException("there is no report '" + unknownWords.get(0) + "'; the reports are " + names);
        }
    }

    private final class ReportSubcommand implements Subcommand {
        private final Report report;
        private final Map<String, ArgSpec> parameters = new LinkedHashMap<>();

        ReportSubcommand(Report report) {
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
                    print(printer, query, arguments);
                    return ExitStatus.ofAnswer(printer.notes());
                }
            }
            return ExitStatus.DONE;
        }

        private void print(QueryPrinter printer, ReportQuery query, Map<String, String> arguments) throws IOException {
            try {
                printer.print(query, TableStyle.of(report, arguments));
            } catch (TracevaultException e) {
                throw report.path()
                        .map(file -> new TracevaultException("the report in " + file + " failed: " + e.getMessage(), e))
                        .orElse(e);
            }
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
                    .description(parameter.description())
                    .build();
        }
        return OptionSpec.builder("--" + parameter.name())
                .paramLabel(label)
                .type(String.class)
                .description(parameter.description() + " (default: " + parameter.defaultValue() + ").")
                .build();
    }

    /** Picocli reads a command's description as a format string. */
    private static String literal(String text) {
        return text.replace("%", "%%");
    }
}
