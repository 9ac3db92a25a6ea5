package dev.tracevault.federation.query;

import dev.tracevault.federation.plan.Relation;
import dev.tracevault.federation.plan.Scalars;
import dev.tracevault.federation.store.Tuples;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The running aggregates of one group. Partial aggregates from different sites can be merged in any order. */
final class Totals {
    private static final int VALUES_PER_PART = 1000;

    private final List<Relation.Total> kinds;
    private final State[] states;

    private static final class State {
        long count;
        long integerSum;
        boolean isReal;
        double real;

        /**
         * The rounding error of {@link #real} (Neumaier summation), so that the order of the values hardly affects the
         * sum.
         */
        double compensation;

        @Nullable
        Object extreme;

        @Nullable
        Set<Object> distinct;

        void addReal(double value) {
            double sum = real + value;
            compensation += !Double.isFinite(sum)
                    ? 0
                    : Math.abs(real) >= Math.abs(value) ? (real - sum) + value : (value - sum) + real;
            real = sum;
            isReal = true;
        }

        double sum() {
            return real + (compensation + (double) integerSum);
        }
    }

    Totals(List<Relation.Total> kinds) {
        this.kinds = kinds;
        this.states = new State[kinds.size()];
        Arrays.setAll(states, index -> new State());
    }

    /** Returns the growth in memory use, in bytes. */
    long add(List<@Nullable Object> row) {
        long grown = 0;
        for (int index = 0; index < states.length; index++) {
            Relation.Total total = kinds.get(index);
            Object value =
                    total.argument().isEmpty() ? row : row.get(total.argument().get(0));
            if (value != null) {
                states[index].count++;
                grown += include(total.kind(), states[index], value);
            }
        }
        return grown;
    }

    /** Merges one of another instance's {@link #parts}. Returns the growth in memory use, in bytes. */
    long merge(List<@Nullable Object> part) {
        long grown = 0;
        for (int index = 0; index < states.length; index++) {
            if (part.get(index) instanceof List<?> values) {
                states[index].count += (Long) values.get(0);
                for (Object value : values.subList(1, values.size())) {
                    grown += include(kinds.get(index).kind(), states[index], value);
                }
            }
        }
        return grown;
    }

    /**
     * Returns the state in a form that can be sent and merged. A part has, for each aggregate, a count followed by the
     * partial sum, the extreme or the distinct values. Many distinct values take several parts.
     */
    List<List<@Nullable Object>> parts() {
        List<List<@Nullable Object>> parts = new ArrayList<>(List.of(Arrays.asList(new Object[states.length])));
        for (int index = 0; index < states.length; index++) {
            State state = states[index];
            List<Object> values = state.distinct != null
                    ? List.copyOf(state.distinct)
                    : state.extreme != null
                            ? List.of(state.extreme)
                            : state.isReal
                                    ? List.of(state.integerSum, state.real, state.compensation)
                                    : state.integerSum != 0 ? List.of(state.integerSum) : List.of();
            for (int start = 0; start == 0 || start < values.size(); start += VALUES_PER_PART) {
                if (start / VALUES_PER_PART == parts.size()) {
                    parts.add(Arrays.asList(new Object[states.length]));
                }
                parts.get(start / VALUES_PER_PART)
                        .set(
                                index,
                                Tuples.concat(
                                        List.of(start == 0 ? state.count : 0),
                                        values.subList(start, Math.min(values.size(), start + VALUES_PER_PART))));
            }
        }
        return parts;
    }

    List<@Nullable Object> results() {
        return IntStream.range(0, states.length)
                .mapToObj(index -> resultOf(kinds.get(index).kind(), states[index]))
                .toList();
    }

    private static long include(Relation.Total.Kind kind, State state, Object value) {
        switch (kind) {
            case COUNT -> {}
            case SUM, AVG -> {
                if (value instanceof Long integerSum) {
                    state.integerSum = Math.addExact(state.integerSum, integerSum);
                } else {
                    state.addReal((Double) value);
                }
            }
            case MIN, MAX -> {
                if (state.extreme == null
                        || (Scalars.compare(value, state.extreme) < 0) == (kind == Relation.Total.Kind.MIN)) {
                    state.extreme = value;
                }
            }
            case COUNT_DISTINCT -> {
                state.distinct = state.distinct == null ? new HashSet<>() : state.distinct;
                return state.distinct.add(value) ? 2 * Tuples.bytes(value) : 0;
            }
        }
        return 0;
    }

    private static @Nullable Object resultOf(Relation.Total.Kind kind, State state) {
        return switch (kind) {
            case COUNT -> state.count;
            case COUNT_DISTINCT -> state.distinct == null ? 0L : (long) state.distinct.size();
            case MIN, MAX -> state.extreme;
            case AVG -> state.count == 0 ? null : state.sum() / (double) state.count;
            case SUM -> state.count == 0 ? null : state.isReal ? (Object) state.sum() : (Object) state.integerSum;
        };
    }
}
