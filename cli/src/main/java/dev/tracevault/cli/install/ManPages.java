package dev.tracevault.cli.install;

import dev.tracevault.cli.command.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes each command's help as a man page. Picocli's own generator stops at AsciiDoc, which would need Ruby. */
final class ManPages {
    private static final List<String> EXIT_STATUSES = List.of(
            "Done.",
            "Failed, and nothing was committed.",
            "Wrong usage.",
            "Done, but some input was damaged or skipped, or a federated answer is partial.",
            "'detect --fail-on' found something.");

    private final StringBuilder page = new StringBuilder();

    private ManPages() {}

    static void write(CommandLine command, Path folder) throws IOException {
        CommandSpec spec = command.getCommandSpec();
        Files.writeString(folder.resolve(nameOf(spec) + ".1"), new ManPages().describe(spec));
        for (CommandLine subcommand : command.getSubcommands().values()) {
            write(subcommand, folder);
        }
    }

    private String describe(CommandSpec command) {
        page.append(".TH %s 1 \"\" \"tracevault %s\"\n.nh\n.ad l\n"
                .formatted(nameOf(command).toUpperCase(Locale.ROOT), Release.number()));
        section("NAME", nameOf(command) + " - " + summaryOf(command));
        section(
                "SYNOPSIS",
                new Help(command, Help.defaultColorScheme(Help.Ansi.OFF))
                        .synopsis(0)
                        .replaceAll("\\s+", " "));
        section("DESCRIPTION", text(command.usageMessage().description()));

        page.append(".SH OPTIONS\n");
        command.positionalParameters().forEach(parameter -> argument(parameter.paramLabel(), parameter));
        command.options().stream()
                .sorted(Comparator.comparingInt(OptionSpec::order))
                .forEach(option -> argument(
                        String.join(", ", option.names()) + (option.arity().max() > 0 ? " " + option.paramLabel() : ""),
                        option));
        if (!command.subcommands().isEmpty()) {
            page.append(".SH COMMANDS\n");
            command.subcommands().values().stream()
                    .map(CommandLine::getCommandSpec)
                    .forEach(subcommand -> item(nameOf(subcommand) + "(1)", summaryOf(subcommand)));
        }
        if (command.parent() == null) {
            page.append(".SH EXIT STATUS\n");
            for (int status = 0; status < EXIT_STATUSES.size(); status++) {
                item(Integer.toString(status), EXIT_STATUSES.get(status));
            }
            section("SEE ALSO", "The manual, in share/doc/tracevault of the installation.");
        } else {
            section("SEE ALSO", nameOf(command.parent()) + "(1)");
        }
        return page.toString();
    }

    private void argument(String label, ArgSpec argument) {
        if (!argument.hidden()) {
            item(label, String.join(" ", argument.description()));
        }
    }

    private void section(String title, String text) {
        page.append(".SH " + title + "\n" + escape(text) + "\n");
    }

    private void item(String label, String text) {
        page.append(".TP\n\\fB" + escape(label) + "\\fR\n" + escape(text) + "\n");
    }

    private static String nameOf(CommandSpec command) {
        return command.qualifiedName("-");
    }

    private static String summaryOf(CommandSpec command) {
        return text(command.usageMessage().description()[0]);
    }

    /** A command's description is a format string. */
    private static String text(String... lines) {
        return String.format(Locale.ROOT, String.join(" ", lines));
    }

    private static String escape(String text) {
        return text.strip()
                .replace("\\", "\\e")
                .replace("-", "\\-")
                .replace("'", "\\(aq")
                .replaceAll("(?m)^\\.", "\\\\&.");
    }
}
