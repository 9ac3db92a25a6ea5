package dev.tracevault.query.internal.detect;

import dev.tracevault.query.internal.report.SqlFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Loads rules: the built-in ones, named in {@code rules/index.txt}, and users' own. */
public final class Rules {
    private Rules() {}

    /** Returns the rules by name. A file in one of the folders replaces an earlier rule of its name. */
    public static Map<String, Rule> load(List<Path> folders) {
        return SqlFile.loadAll(
                "rule",
                folders,
                file -> new Rule(
                        RuleFile.parse(file.name(), file.text()), file.path() == null ? null : file.text(), Map.of()));
    }

    /** Parses the text of a user's rule. Throws {@link IllegalArgumentException}, saying what is wrong. */
    public static Rule parse(String name, String text) {
        return new Rule(RuleFile.parse(name, text), text, Map.of());
    }
}
