package dev.tracevault.query.internal;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A SQL function that is written in SQL, as DuckDB's {@code CREATE MACRO} statement.
 *
 * @param description the text of a {@code -- description:} comment on the line above; empty for a macro that only
 *     helps others, and is not listed for users
 */
public record Macro(String name, List<String> argumentNames, String body, String description) {
    private static final Pattern DEFINITION = Pattern.compile(
            "^(?:-- description: ([^\\n]*)\\n)?CREATE MACRO (\\w+)\\((.*?)\\) AS\\s(.*?);$",
            Pattern.MULTILINE | Pattern.DOTALL);

    public static List<Macro> parseAll(String statements) {
        return DEFINITION
                .matcher(statements)
                .results()
                .map(match -> new Macro(
                        match.group(2),
                        List.of(match.group(3).split(", ")),
                        match.group(4),
                        Objects.requireNonNullElse(match.group(1), "")))
                .toList();
    }
}
