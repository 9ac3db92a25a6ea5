package dev.tracevault.model.scope;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rows that a query is about: a time range, and filters that every row must pass. */
public record Scope(TimeRange range, List<Selector> selectors) {
    public static final Scope ALL = of(TimeRange.ALL);

    public static Scope of(TimeRange range) {
        return new Scope(range, List.of());
    }

    /**
     * Parses the filters that a user typed.
     *
     * @param prefix put before a field's name in an error message, such as {@code --}
     * @throws IllegalArgumentException if a value is not valid for its field
     */
    public static Scope parse(String prefix, TimeRange range, Function<Field, List<String>> typed) {
        return new Scope(
                range,
                Stream.of(Field.values())
                        .filter(field -> !typed.apply(field).isEmpty())
                        .map(field -> Selector.parse(prefix, field, typed.apply(field)))
                        .toList());
    }

    public Scope withRange(TimeRange other) {
        return new Scope(other, selectors);
    }

    /** This scope, narrowed to the rows that hold any of the terms. */
    public Scope searchingFor(List<SearchTerm> terms) {
        Selector search = new Selector(
                Field.SEARCH, terms.stream().map(SearchTerm::toString).toList(), List.of());
        return new Scope(
                range, Stream.concat(selectors.stream(), Stream.of(search)).toList());
    }

    /** The same range, with only the filters of some fields. */
    public Scope keeping(Predicate<Field> fields) {
        return new Scope(
                range,
                selectors.stream()
                        .filter(selector -> fields.test(selector.field()))
                        .toList());
    }

    public List<Field> fields() {
        return selectors.stream().map(Selector::field).toList();
    }
}
