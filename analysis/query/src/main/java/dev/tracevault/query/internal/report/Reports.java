package dev.tracevault.query.internal.report;

import dev.tracevault.query.internal.Resources;
import java.util.List;

/** The built-in reports: one SQL file for each name in {@code reports/index.txt}. */
public final class Reports {
    private Reports() {}

    public static List<Report> all() {
        return names().stream().map(Reports::load).toList();
    }

    /** Throws {@link IllegalArgumentException}, listing the names, if there is no such report. */
    public static Report named(String name) {
        List<String> names = names();
        if (!names.contains(name)) {
            throw new IllegalArgumentException(
                    "there is no report '%s'; the reports are %s".formatted(name, String.join(", ", names)));
        }
        return load(name);
    }

    private static List<String> names() {
        return Resources.text("reports/index.txt").lines().toList();
    }

    private static Report load(String name) {
        return Report.parse(name, Resources.text("reports/" + name + ".sql"));
    }
}
