package dev.tracevault.federation.plan;

import dev.tracevault.query.internal.SqlText;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Computes a value from a row. */
public sealed interface Expression {
    @Nullable
    Object evaluate(List<@Nullable Object> row);

    /** Returns the expression as SQL, given the names of the row's columns. */
    String show(List<String> names);

    record Field(int position) implements Expression {
        @Override
        public @Nullable Object evaluate(List<@Nullable Object> row) {
            return row.get(position);
        }

        @Override
        public String show(List<String> names) {
            return names.get(position);
        }
    }

    record Constant(@Nullable Object value) implements Expression {
        @Override
        public @Nullable Object evaluate(List<@Nullable Object> row) {
            return value;
        }

        @Override
        public String show(List<String> names) {
            return value instanceof String || value instanceof Instant
                    ? SqlText.literal(value.toString())
                    : Objects.toString(value, "NULL");
        }
    }

    record Call(Operator operator, List<Expression> arguments) implements Expression {
        @Override
        public @Nullable Object evaluate(List<@Nullable Object> row) {
            return operator.apply(arguments, row);
        }

        @Override
        public String show(List<String> names) {
            Stream<String> shown = arguments.stream().map(argument -> argument.show(names));
            return operator.symbol.isEmpty()
                    ? shown.collect(Collectors.joining(", ", operator.name().toLowerCase(Locale.ROOT) + "(", ")"))
                    : shown.collect(Collectors.joining(" " + operator.symbol + " ", "(", ")"));
        }
    }
}
