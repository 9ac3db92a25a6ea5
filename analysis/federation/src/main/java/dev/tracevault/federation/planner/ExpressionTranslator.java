package dev.tracevault.federation.planner;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Operator;
import dev.tracevault.model.scope.TimeText;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/**
 * Translates Calcite's expressions into {@link Expression}s.
 *
 * @param literals replaces addresses in text literals by the pseudonyms that the sites will use, so that the two can be
 *     compared
 */
record ExpressionTranslator(RexBuilder builder, UnaryOperator<String> literals) {
    private static final Map<String, Operator> FUNCTIONS = Map.of(
            "ABS",
            Operator.ABS,
            "||",
            Operator.CONCAT,
            "LOWER",
            Operator.LOWER,
            "UPPER",
            Operator.UPPER,
            "LENGTH",
            Operator.LENGTH,
            "CHAR_LENGTH",
            Operator.LENGTH,
            "IN_SUBNET",
            Operator.IN_SUBNET,
            "SUBNET",
            Operator.SUBNET,
            "BUCKET",
            Operator.BUCKET);

    static Expression moved(Expression expression, IntUnaryOperator newPosition) {
        return replaced(expression, position -> new Expression.Field(newPosition.applyAsInt(position)));
    }

    static Expression replaced(Expression expression, IntFunction<Expression> fields) {
        if (expression instanceof Expression.Call call) {
            return new Expression.Call(
                    call.operator(),
                    call.arguments().stream()
                            .map(argument -> replaced(argument, fields))
                            .toList());
        }
        return expression instanceof Expression.Field field ? fields.apply(field.position()) : expression;
    }

    static List<Integer> positionsIn(Expression expression) {
        if (expression instanceof Expression.Call call) {
            return call.arguments().stream()
                    .flatMap(argument -> positionsIn(argument).stream())
                    .toList();
        }
        return expression instanceof Expression.Field field ? List.of(field.position()) : List.of();
    }

    Expression of(RexNode node) {
        if (node instanceof RexInputRef field) {
            return new Expression.Field(field.getIndex());
        }
        if (node instanceof RexLiteral literal) {
            return new Expression.Constant(valueOf(literal));
        }
        if (!(node instanceof RexCall call) || node instanceof RexSubQuery || node instanceof RexOver) {
            throw PlanBuilder.unsupported(
                    node instanceof RexOver ? "window functions (OVER)" : "subquery outside FROM");
        }
        return call.isA(SqlKind.SEARCH)
                ? of(RexUtil.expandSearch(builder, null, call))
                : callOf(call, call.getOperands().stream().map(this::of).toList());
    }

    private static Expression callOf(RexCall call, List<Expression> arguments) {
        return switch (call.getKind()) {
            case AND,
                    OR,
                    NOT,
                    IS_NULL,
                    IS_TRUE,
                    CASE,
                    EQUALS,
                    NOT_EQUALS,
                    LESS_THAN,
                    LESS_THAN_OR_EQUAL,
                    GREATER_THAN,
                    GREATER_THAN_OR_EQUAL,
                    PLUS,
                    MINUS,
                    TIMES,
                    DIVIDE,
                    MOD -> new Expression.Call(Operator.valueOf(call.getKind().name()), arguments);
            case IS_NOT_NULL -> not(new Expression.Call(Operator.IS_NULL, arguments));
            case IS_NOT_TRUE -> not(new Expression.Call(Operator.IS_TRUE, arguments));
            case IS_FALSE -> new Expression.Call(Operator.IS_TRUE, List.of(not(arguments.get(0))));
            case IS_NOT_FALSE -> not(new Expression.Call(Operator.IS_TRUE, List.of(not(arguments.get(0)))));
            case MINUS_PREFIX ->
                new Expression.Call(Operator.MINUS, List.of(new Expression.Constant(0L), arguments.get(0)));
            case CAST ->
                castOf(
                        arguments.get(0),
                        call.getOperands().get(0).getType().getSqlTypeName(),
                        call.getType().getSqlTypeName());
            default -> {
                String name = call.getOperator().getName();
                Operator operator = name.equals("LIKE") && arguments.size() == 2 ? Operator.LIKE : FUNCTIONS.get(name);
                if (operator == null) {
                    throw PlanBuilder.unsupported(name.equals("LIKE") ? "ESCAPE" : name);
                }
                yield new Expression.Call(operator, arguments);
            }
        };
    }

    private static Expression castOf(Expression value, SqlTypeName from, SqlTypeName to) {
        if (from == to) {
            return value;
        }
        Operator cast = castTo(to);
        return from != SqlTypeName.BOOLEAN && from != SqlTypeName.NULL && castTo(from) == cast
                ? value
                : new Expression.Call(cast, List.of(value));
    }

    private static Operator castTo(SqlTypeName type) {
        return switch (type) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Operator.TO_BIGINT;
            case DECIMAL, FLOAT, REAL, DOUBLE -> Operator.TO_DOUBLE;
            case CHAR, VARCHAR -> Operator.TO_TEXT;
            case TIMESTAMP -> Operator.TO_TIMESTAMP;
            default -> throw PlanBuilder.unsupported("CAST of " + type.getName());
        };
    }

    private static Expression not(Expression value) {
        return new Expression.Call(Operator.NOT, List.of(value));
    }

    private @Nullable Object valueOf(RexLiteral literal) {
        SqlTypeName type = literal.getType().getSqlTypeName();
        if (literal.isNull()) {
            return null;
        }
        return switch (type) {
            case BOOLEAN -> literal.getValueAs(Boolean.class);
            case TINYINT, SMALLINT, INTEGER, BIGINT -> literal.getValueAs(Long.class);
            case DECIMAL, FLOAT, REAL, DOUBLE -> literal.getValueAs(Double.class);
            case CHAR, VARCHAR -> literals.apply(requireNonNull(literal.getValueAs(String.class)));
            case TIMESTAMP -> TimeText.absolute(String.valueOf(literal.getValueAs(TimestampString.class)));
            default -> throw PlanBuilder.unsupported(type.getName().split("_", -1)[0]);
        };
    }
}
