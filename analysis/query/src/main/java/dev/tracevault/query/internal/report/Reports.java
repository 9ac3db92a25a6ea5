package dev.tracevault.query.internal.report;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Loads reports: the built-in ones, named in {@code reports/index.txt}, and users' own. */
public final class Reports {
    private Reports() {}

    /** Returns the reports by name. A file in one of the folders replaces an earlier report of its name. */
    public static Map<String, Report> load(List<Path> folders) {
        return SqlFile.loadAll("report", folders, Report::parse);
    }

    /** The built-in reports whose names are among these words. It is much quicker than loading them all. */
    public static List<Report> among(List<String> words) {
        return SqlFile.builtInNames("report").stream()
                .filter(words::contains)
                .map(name -> Report.parse(SqlFile.builtIn("report", name)))
                .toList();
    }

    /** The built-in reports. */
    public static List<Report> all() {
        return List.copyOf(load(List.of()).values());
    }

    /** A built-in report. Throws {@link IllegalArgumentException}, listing the names, if there is no such report. */
    public static Report named(String name) {
        return named(load(List.of()), name);
    }

    /** Throws {@link IllegalArgumentException}, listing the names, if there is no such report. */
    public static Report named(Map<String, Report> reports, String name) {
        Report report = reports.get(name);
        if (report == null) {
            throw new IllegalArgumentException(
                    "there is no report '%s'; the reports are %s".formatted(name, String.join(", ", reports.keySet())));
        }
        return report;
    }
}
