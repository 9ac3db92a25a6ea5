package dev.tracevault.query.internal.duckdb;

import dev.tracevault.model.internal.Table;
import dev.tracevault.query.internal.MicrosRange;
import dev.tracevault.vault.internal.DataFile;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * The filter operators above one scan of a stand-in (see {@link FileSkipping}), with nothing but projections between
 * them. A condition that is not understood may be true of any file.
 */
record ScanFilter(List<PlanNode> filters) {
    private static final long DAY_COLUMN = 1;
    private static final long TS_COLUMN = 2L + Table.TS.index();
    private static final long DAY_MICROS = TimeUnit.DAYS.toMicros(1);

    boolean mayMatch(DataFile file) {
        return filters.stream().allMatch(filter -> filter.get("expressions").items().stream()
                .allMatch(condition -> mayBeTrue(condition, filter.firstChild(), file)));
    }

    private static boolean mayBeTrue(PlanNode condition, PlanNode input, DataFile file) {
        List<PlanNode> parts = condition.children();
        return switch (condition.type()) {
            case "CONJUNCTION_AND" -> parts.stream().allMatch(part -> mayBeTrue(part, input, file));
            case "CONJUNCTION_OR" -> parts.stream().anyMatch(part -> mayBeTrue(part, input, file));
            default ->
                mayCompare(
                        condition,
                        parts.stream().map(part -> values(part, input, file)).toList());
        };
    }

    private static boolean mayCompare(PlanNode comparison, List<MicrosRange> operands) {
        if (operands.size() < 2 || operands.contains(MicrosRange.ALL)) {
            return true;
        }
        MicrosRange left = operands.get(0);
        MicrosRange right = operands.get(1);
        PlanNode bounds = comparison.get("function_data");
        return switch (comparison.type()) {
            case "COMPARE_LESSTHAN" -> mayPrecede(left, right, false);
            case "COMPARE_LESSTHANOREQUALTO" -> mayPrecede(left, right, true);
            case "COMPARE_GREATERTHAN" -> mayPrecede(right, left, false);
            case "COMPARE_GREATERTHANOREQUALTO" -> mayPrecede(right, left, true);
            case "COMPARE_EQUAL", "COMPARE_IN" -> operands.stream().skip(1).anyMatch(left::overlaps);
            case "COMPARE_BETWEEN" ->
                mayPrecede(right, left, !bounds.get("lower_inclusive").isFalse())
                        && mayPrecede(
                                left,
                                operands.get(2),
                                !bounds.get("upper_inclusive").isFalse());
            default -> true;
        };
    }

    private static boolean mayPrecede(MicrosRange earlier, MicrosRange later, boolean orEqual) {
        return orEqual ? earlier.first() <= later.last() : earlier.first() < later.last();
    }

    /** The values that an expression over an operator's rows can take in a file. A date counts as its midnight. */
    private static MicrosRange values(PlanNode expression, PlanNode input, DataFile file) {
        return switch (expression.type()) {
            case "VALUE_CONSTANT" -> constant(expression.get("value"));
            case "BOUND_REF" ->
                outputValues(input, (int) expression.get("index").number().orElseThrow(), file);
            case "OPERATOR_CAST" -> cast(values(expression.firstChild(), input, file), expression.get("return_type"));
            default -> MicrosRange.ALL;
        };
    }

    private static MicrosRange outputValues(PlanNode operator, int output, DataFile file) {
        return switch (operator.type()) {
            case "LOGICAL_PROJECTION" -> values(operator.get("expressions").get(output), operator.firstChild(), file);
            case "LOGICAL_FILTER" ->
                outputValues(operator.firstChild(), mapped(operator.get("projection_map"), output), file);
            default ->
                columnValues(operator.get("column_indexes").get(mapped(operator.get("projection_ids"), output)), file);
        };
    }

    /** An empty map leaves an operator's columns as they are. */
    private static int mapped(PlanNode columnMap, int output) {
        return (int) columnMap.get(output).number().orElse(output);
    }

    private static MicrosRange columnValues(PlanNode scannedColumn, DataFile file) {
        long column = scannedColumn.get("index").number().orElse(-1);
        if (column == DAY_COLUMN) {
            return MicrosRange.at(file.day().toEpochDay() * DAY_MICROS);
        }
        return column == TS_COLUMN ? MicrosRange.of(file) : MicrosRange.ALL;
    }

    private static MicrosRange constant(PlanNode value) {
        OptionalLong number = value.get("value").number();
        if (number.isEmpty()) {
            return MicrosRange.ALL;
        }
        return switch (value.get("type").get("id").text()) {
            case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" -> MicrosRange.at(number.getAsLong());
            case "DATE" -> MicrosRange.at(TimeUnit.DAYS.toMicros(number.getAsLong()));
            default -> MicrosRange.ALL;
        };
    }

    /** The session's zone is UTC, so a time is the same with and without one. */
    private static MicrosRange cast(MicrosRange values, PlanNode type) {
        return switch (type.get("id").text()) {
            case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" -> values;
            case "DATE" ->
                values.equals(MicrosRange.ALL)
                        ? values
                        : new MicrosRange(midnight(values.first()), midnight(values.last()));
            default -> MicrosRange.ALL;
        };
    }

    private static long midnight(long micros) {
        return TimeUnit.DAYS.toMicros(Math.floorDiv(micros, DAY_MICROS));
    }
}
