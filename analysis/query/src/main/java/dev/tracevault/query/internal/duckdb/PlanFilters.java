package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.Table;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.scan.TimeCondition;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Translates the filter operators above a stand-in (see {@link PlanConditions}) into the scanner's filter. A condition
 * that cannot be translated lets every row pass.
 */
final class PlanFilters {
    private static final long DAY_COLUMN = 1;
    private static final long TS_COLUMN = 2L + Table.TS.index();

    private sealed interface Operand {}

    /** A constant time. A date stands for its midnight. */
    private record Constant(long micros) implements Operand {}

    /** The column {@code ts}, rounded down to a whole number of some unit. */
    private record Time(long unitMicros) implements Operand {}

    private record Other() implements Operand {}

    private PlanFilters() {}

    /** There must be nothing but projections between the operators and the scan. */
    static Filter translate(List<PlanNode> operators) {
        return Filter.all(operators.stream().flatMap(filter -> filter.get("expressions").items().stream()
                .map(condition -> translate(condition, filter.firstChild()))));
    }

    private static Filter translate(PlanNode condition, PlanNode input) {
        List<PlanNode> parts = condition.children();
        return switch (condition.type()) {
            case "CONJUNCTION_AND" -> Filter.all(parts.stream().map(part -> translate(part, input)));
            case "CONJUNCTION_OR" -> Filter.any(parts.stream().map(part -> translate(part, input)));
            default ->
                parts.size() < 2
                        ? Filter.ANY
                        : comparison(
                                condition,
                                parts.stream().map(part -> operand(part, input)).toList());
        };
    }

    private static Filter comparison(PlanNode comparison, List<Operand> operands) {
        Operand left = operands.get(0);
        Operand right = operands.get(1);
        PlanNode bounds = comparison.get("function_data");
        return switch (comparison.type()) {
            case "COMPARE_LESSTHAN" -> compare(left, TimeCondition.BEFORE, right);
            case "COMPARE_LESSTHANOREQUALTO" -> compare(left, TimeCondition.AT_MOST, right);
            case "COMPARE_GREATERTHAN" -> compare(left, TimeCondition.AFTER, right);
            case "COMPARE_GREATERTHANOREQUALTO" -> compare(left, TimeCondition.AT_LEAST, right);
            case "COMPARE_EQUAL", "COMPARE_IN" ->
                Filter.any(operands.stream().skip(1).map(value -> compare(left, TimeCondition.EQUAL, value)));
            case "COMPARE_BETWEEN" ->
                compare(
                                left,
                                bounds.get("lower_inclusive").isFalse() ? TimeCondition.AFTER : TimeCondition.AT_LEAST,
                                right)
                        .and(compare(
                                left,
                                bounds.get("upper_inclusive").isFalse() ? TimeCondition.BEFORE : TimeCondition.AT_MOST,
                                operands.get(2)));
            default -> Filter.ANY;
        };
    }

    private static Filter compare(Operand left, TimeCondition condition, Operand right) {
        if (left instanceof Time time && right instanceof Constant constant) {
            return condition.toFilter(time.unitMicros(), constant.micros());
        }
        return left instanceof Constant && right instanceof Time
                ? compare(right, condition.flipped(), left)
                : Filter.ANY;
    }

    /** Classifies an expression over the rows of the operator {@code input}. */
    private static Operand operand(PlanNode expression, PlanNode input) {
        return switch (expression.type()) {
            case "VALUE_CONSTANT" -> constant(expression.get("value"));
            case "BOUND_REF" ->
                output(input, (int) expression.get("index").number().orElseThrow());
            case "OPERATOR_CAST" -> cast(operand(expression.firstChild(), input), expression.get("return_type"));
            default -> new Other();
        };
    }

    private static Operand output(PlanNode operator, int output) {
        return switch (operator.type()) {
            case "LOGICAL_PROJECTION" -> operand(operator.get("expressions").get(output), operator.firstChild());
            case "LOGICAL_FILTER" -> output(operator.firstChild(), mapped(operator.get("projection_map"), output));
            default -> column(operator.get("column_indexes").get(mapped(operator.get("projection_ids"), output)));
        };
    }

    /** Maps an operator's output column to its input column. An empty map means that they are the same. */
    private static int mapped(PlanNode columnMap, int output) {
        return (int) columnMap.get(output).number().orElse(output);
    }

    private static Operand column(PlanNode scannedColumn) {
        long column = scannedColumn.get("index").number().orElse(-1);
        if (column == DAY_COLUMN) {
            return new Time(TimeCondition.DAY_MICROS);
        }
        return column == TS_COLUMN ? new Time(1) : new Other();
    }

    private static Operand constant(PlanNode value) {
        OptionalLong number = value.get("value").number();
        if (number.isEmpty()) {
            return new Other();
        }
        return switch (value.get("type").get("id").text()) {
            case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" -> new Constant(number.getAsLong());
            case "DATE" -> new Constant(TimeUnit.DAYS.toMicros(number.getAsLong()));
            default -> new Other();
        };
    }

    /** The session's time zone is UTC, so a cast between timestamps with and without a zone changes nothing. */
    private static Operand cast(Operand operand, PlanNode type) {
        return switch (type.get("id").text()) {
            case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" -> operand;
            case "DATE" -> operand instanceof Time ? new Time(TimeCondition.DAY_MICROS) : new Other();
            default -> new Other();
        };
    }
}
