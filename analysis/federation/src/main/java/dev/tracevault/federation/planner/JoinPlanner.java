package dev.tracevault.federation.planner;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.federation.plan.Operator;
import dev.tracevault.federation.plan.Plan;
import dev.tracevault.federation.plan.Relation;
import dev.tracevault.model.ColumnType;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses between a hash join and a fetch join. A fetch join moves only the matching rows, so it is chosen whenever one
 * side is published by its join key.
 */
record JoinPlanner(Relation left, List<String> leftNames, Relation right, List<String> rightNames) {
    /** The two operands of an equality, each expressed in the columns of its own side. */
    private record Key(Expression left, Expression right) {}

    private record FetchOption(Relation join, long fetchedRows) {}

    /**
     * Returns the join. Whichever strategy is chosen, its rows have the left side's columns and then the right side's.
     */
    Relation on(List<Expression> conditions, Function<String, Optional<SharedTable>> fetchable) {
        List<Key> keys = conditions.stream()
                .flatMap(condition -> keyOf(condition).stream())
                .toList();
        if (keys.isEmpty()) {
            throw PlanBuilder.unsupported(
                    "join without an equality between its two sides; list tables in an order in which each has one with those before it");
        }
        Relation joined = keys.stream()
                .flatMap(key -> Stream.concat(
                        fetchJoin(key, false, fetchable).stream(), fetchJoin(key, true, fetchable).stream()))
                .max(Comparator.comparingLong(FetchOption::fetchedRows))
                .map(FetchOption::join)
                .orElseGet(() -> hashJoin(keys));
        List<Expression> rest = keys.size() == 1
                ? conditions.stream()
                        .filter(condition -> keyOf(condition).isEmpty())
                        .toList()
                : conditions;
        return rest.isEmpty()
                ? joined
                : new Relation.Filter(joined, rest.size() == 1 ? rest.get(0) : new Expression.Call(Operator.AND, rest));
    }

    private Optional<Key> keyOf(Expression condition) {
        if (condition instanceof Expression.Call call && call.operator() == Operator.EQUALS) {
            for (int first = 0; first < 2; first++) {
                List<Integer> here =
                        ExpressionTranslator.positionsIn(call.arguments().get(first));
                List<Integer> there =
                        ExpressionTranslator.positionsIn(call.arguments().get(1 - first));
                if (!here.isEmpty()
                        && !there.isEmpty()
                        && Collections.max(here) < leftNames.size()
                        && Collections.min(there) >= leftNames.size()) {
                    return Optional.of(new Key(
                            call.arguments().get(first),
                            ExpressionTranslator.moved(
                                    call.arguments().get(1 - first), position -> position - leftNames.size())));
                }
            }
        }
        return Optional.empty();
    }

    private Relation hashJoin(List<Key> keys) {
        KeyedSide one =
                KeyedSide.of(left, leftNames, keys.stream().map(Key::left).toList());
        KeyedSide two =
                KeyedSide.of(right, rightNames, keys.stream().map(Key::right).toList());
        return inOrder(
                new Relation.HashJoin(one.relation(), one.key(), two.relation(), two.key()),
                0,
                one.width(),
                one.width() + two.width());
    }

    private Optional<FetchOption> fetchJoin(
            Key key, boolean fetchesLeft, Function<String, Optional<SharedTable>> fetchable) {
        Relation fetched = fetchesLeft ? left : right;
        Relation source = fetched;
        Expression wanted = fetchesLeft ? key.left() : key.right();
        while (source instanceof Relation.Filter || source instanceof Relation.Project) {
            wanted = source instanceof Relation.Project project
                    ? ExpressionTranslator.replaced(wanted, project.expressions()::get)
                    : wanted;
            source = Plan.inputsOf(source).get(0);
        }
        // A cast to DOUBLE can be ignored, because equal numbers are the same DHT key whatever their types.
        Expression bare = wanted instanceof Expression.Call call && call.operator() == Operator.TO_DOUBLE
                ? call.arguments().get(0)
                : wanted;
        if (!(source instanceof Relation.Scan scan)
                || !(bare instanceof Expression.Field column)
                || (!bare.equals(wanted)
                        && scan.columns().get(column.position()).type() == ColumnType.TEXT)) {
            return Optional.empty();
        }
        return fetchable
                .apply(scan.table())
                .filter(table -> table.publication()
                        .orElseThrow()
                        .key()
                        .equals(scan.columns().get(column.position()).name()))
                .map(table -> {
                    KeyedSide probing = fetchesLeft
                            ? KeyedSide.of(right, rightNames, List.of(key.right()))
                            : KeyedSide.of(left, leftNames, List.of(key.left()));
                    Relation join = new Relation.FetchJoin(
                            probing.relation(),
                            probing.key().get(0),
                            fetched,
                            table.publication().orElseThrow());
                    int width = probing.width() + (fetchesLeft ? leftNames : rightNames).size();
                    return new FetchOption(
                            inOrder(join, fetchesLeft ? probing.width() : 0, fetchesLeft ? 0 : probing.width(), width),
                            table.rows());
                });
    }

    private Relation inOrder(Relation join, int leftStart, int rightStart, int width) {
        List<Expression> wanted = PlanBuilder.fields(IntStream.concat(
                IntStream.range(leftStart, leftStart + leftNames.size()),
                IntStream.range(rightStart, rightStart + rightNames.size())));
        return wanted.equals(PlanBuilder.fields(IntStream.range(0, width)))
                ? join
                : new Relation.Project(
                        join,
                        wanted,
                        Stream.concat(leftNames.stream(), rightNames.stream()).toList());
    }

    /** One side of a join. Join keys that must be computed are added as columns after the side's own. */
    private record KeyedSide(Relation relation, int width, List<Integer> key) {
        static KeyedSide of(Relation side, List<String> names, List<Expression> keys) {
            List<Expression> columns = Stream.concat(
                            PlanBuilder.fields(IntStream.range(0, names.size())).stream(), keys.stream())
                    .distinct()
                    .toList();
            return new KeyedSide(
                    columns.size() == names.size()
                            ? side
                            : new Relation.Project(
                                    side,
                                    columns,
                                    columns.stream()
                                            .map(column -> column.show(names))
                                            .toList()),
                    columns.size(),
                    keys.stream().map(columns::indexOf).toList());
        }
    }
}
