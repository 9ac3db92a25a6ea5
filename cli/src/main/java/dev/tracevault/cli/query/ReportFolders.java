package dev.tracevault.cli.query;

import dev.tracevault.query.internal.report.Report;
import dev.tracevault.query.internal.report.Reports;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The option that names folders of users' own reports. */
public final class ReportFolders {
    private static final String OPTION = "--reports";

    @Option(
            names = OPTION,
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "A folder of your own reports, each NAME.sql. Repeatable.")
    private List<Path> folders = new ArrayList<>();

    /** The built-in reports and those in the folders, by name. */
    public Map<String, Report> load() {
        return Reports.load(folders);
    }

    /** Finds the option's values in arguments that have not been parsed yet. */
    static List<Path> findIn(String[] arguments) {
        List<Path> found = new ArrayList<>();
        for (int index = 0; index < arguments.length; index++) {
            if (arguments[index].startsWith(OPTION + "=")) {
                found.add(Path.of(arguments[index].substring(OPTION.length() + 1)));
            } else if (arguments[index].equals(OPTION)
                    && index + 1 < arguments.length
                    && !arguments[index + 1].startsWith("--")) {
                found.add(Path.of(arguments[index + 1]));
            }
        }
        return found;
    }
}
