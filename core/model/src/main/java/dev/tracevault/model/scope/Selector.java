package dev.tracevault.model.scope;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One field's filter. A row passes if it has any of the included values, or there are none, and has none of the excluded
 * ones. Values are canonical.
 */
public record Selector(Field field, List<String> included, List<String> excluded) {
    private static final String NOT = "!";

    /** Throws {@link IllegalArgumentException}, whose message puts {@code prefix} before the field's name. */
    public static Selector parse(String prefix, Field field, List<String> typed) {
        List<String> included = new ArrayList<>();
        List<String> excluded = new ArrayList<>();
        for (String argument : typed) {
            boolean isNegated = argument.startsWith(NOT);
            for (String value : field.split(argument.substring(isNegated ? 1 : 0))) {
                (isNegated ? excluded : included)
                        .add(field.canonical(value)
                                .orElseThrow(() -> new IllegalArgumentException("%s%s takes %s, not '%s'"
                                        .formatted(prefix, field, field.allowedValues(), value))));
            }
        }
        return new Selector(field, List.copyOf(included), List.copyOf(excluded));
    }

    /** What {@link #parse} would make it from. */
    public List<String> typed() {
        return Stream.concat(included.stream(), excluded.stream().map(value -> NOT + value))
                .toList();
    }
}
