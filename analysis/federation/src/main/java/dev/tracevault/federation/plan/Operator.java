package dev.tracevault.federation.plan;

import dev.tracevault.query.internal.FunctionContext;
import dev.tracevault.query.internal.GeoDatabases;
import dev.tracevault.query.internal.JavaFunction;
import dev.tracevault.query.internal.text.Values;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The operators and functions of expressions. A constant's ordinal is sent on the wire, so add new ones at the end. */
public enum Operator {
    AND("AND"),
    OR("OR"),
    NOT,
    IS_NULL,
    IS_TRUE,
    /** The arguments are pairs of a condition and its result, followed by the ELSE result. */
    CASE,
    EQUALS("="),
    NOT_EQUALS("<>"),
    LESS_THAN("<"),
    LESS_THAN_OR_EQUAL("<="),
    GREATER_THAN(">"),
    GREATER_THAN_OR_EQUAL(">="),
    PLUS("+"),
    MINUS("-"),
    TIMES("*"),
    DIVIDE("/"),
    MOD("%"),
    ABS,
    CONCAT("||"),
    LIKE("LIKE"),
    LOWER,
    UPPER,
    LENGTH,
    TO_BIGINT,
    TO_DOUBLE,
    TO_TEXT,
    TO_TIMESTAMP,
    IN_SUBNET,
    SUBNET,
    BUCKET;

    private static final ThreadLocal<FunctionContext> CONTEXT =
            ThreadLocal.withInitial(() -> new FunctionContext(() -> GeoDatabases.NONE));

    /** The infix symbol, or empty if the operator is written as a function. */
    final String symbol;

    Operator() {
        this("");
    }

    Operator(String symbol) {
        this.symbol = symbol;
    }

    @Nullable
    Object apply(List<Expression> arguments, List<@Nullable Object> row) {
        if (this == AND || this == OR) {
            return andOr(this == OR, arguments, row);
        }
        if (this == CASE) {
            int next = 0;
            while (next + 1 < arguments.size()
                    && !Scalars.isTrue(arguments.get(next).evaluate(row))) {
                next += 2;
            }
            return arguments.get(Math.min(next + 1, arguments.size() - 1)).evaluate(row);
        }
        Object first = arguments.get(0).evaluate(row);
        if (this == IS_NULL || this == IS_TRUE) {
            return this == IS_NULL ? first == null : Scalars.isTrue(first);
        }
        Object second = arguments.size() > 1 ? arguments.get(1).evaluate(row) : first;
        Object third = arguments.size() > 2 ? arguments.get(2).evaluate(row) : first;
        return first == null || second == null || third == null ? null : apply(first, second, third);
    }

    private @Nullable Object apply(Object first, Object second, Object third) {
        return switch (this) {
            case NOT -> !(Boolean) first;
            case EQUALS -> Scalars.compare(first, second) == 0;
            case NOT_EQUALS -> Scalars.compare(first, second) != 0;
            case LESS_THAN -> Scalars.compare(first, second) < 0;
            case LESS_THAN_OR_EQUAL -> Scalars.compare(first, second) <= 0;
            case GREATER_THAN -> Scalars.compare(first, second) > 0;
            case GREATER_THAN_OR_EQUAL -> Scalars.compare(first, second) >= 0;
            case PLUS -> Scalars.calculate(first, second, Math::addExact, Double::sum);
            case MINUS -> Scalars.calculate(first, second, Math::subtractExact, (one, two) -> one - two);
            case TIMES -> Scalars.calculate(first, second, Math::multiplyExact, (one, two) -> one * two);
            case DIVIDE -> Scalars.toDouble(first) / Scalars.toDouble(Scalars.divisor(second)) + 0.0;
            case MOD ->
                Scalars.calculate(first, Scalars.divisor(second), (one, two) -> one % two, (one, two) -> one % two);
            case ABS ->
                Scalars.calculate(first, first, (one, unused) -> Math.absExact(one), (one, unused) -> Math.abs(one));
            case CONCAT -> Scalars.concat(Values.text(first), Values.text(second));
            case LIKE -> Scalars.isLike((String) first, (String) second);
            case LOWER -> ((String) first).toLowerCase(Locale.ROOT);
            case UPPER -> ((String) first).toUpperCase(Locale.ROOT);
            case LENGTH -> ((String) first).codePoints().count();
            case TO_BIGINT -> Scalars.toLong(first);
            case TO_DOUBLE -> Scalars.toDouble(first);
            case TO_TEXT -> Values.text(first);
            case TO_TIMESTAMP -> Scalars.toTime(first);
            case IN_SUBNET -> JavaFunction.IN_SUBNET.call(CONTEXT.get(), first, second);
            case SUBNET -> JavaFunction.SUBNET.call(CONTEXT.get(), first, second, third);
            case BUCKET -> Scalars.bucket(Scalars.toTime(first), Scalars.toDouble(second));
            case AND, OR, CASE, IS_NULL, IS_TRUE -> throw new IllegalStateException(name());
        };
    }

    private static @Nullable Boolean andOr(
            boolean decidingValue, List<Expression> arguments, List<@Nullable Object> row) {
        boolean isUnknown = false;
        for (Expression argument : arguments) {
            Boolean value = (Boolean) argument.evaluate(row);
            if (value != null && value == decidingValue) {
                return decidingValue;
            }
            isUnknown |= value == null;
        }
        return isUnknown ? null : !decidingValue;
    }
}
