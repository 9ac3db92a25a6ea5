package dev.tracevault.model.scope;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One field's filter, with its values in canonical form. A row passes if it has one of the included values (or that
 * list is empty), and has none of the excluded values.
 */
public record Selector(Field field, List<String> included, List<String> excluded) {
    private static final String NOT = "!";

    /**
     * Parses the values that a user typed for one field. A leading {@code !} excludes them.
     *
     * @param prefix put before the field's name in an error message, such as {@code --}
     * @throws IllegalArgumentException if a value is not valid for the field
     */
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

    /** The arguments from which {@link #parse} would make this selector. */
    public List<String> typed() {
        return Stream.concat(included.stream(), excluded.stream().map(value -> NOT + value))
                .toList();
    }
}
