package dev.tracevault.federation.plan;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query as it is multicast.
 *
 * @param limit {@link Long#MAX_VALUE} for none
 * @param output the places of the result's columns in the root's rows, which may have more to sort by
 * @param pseudonymKeyId the key with which every site must replace addresses, as some site does; or empty
 */
public record Plan(
        Relation root,
        List<SortKey> order,
        long offset,
        long limit,
        List<Integer> output,
        List<String> names,
        String pseudonymKeyId) {
    public record SortKey(int position, boolean isDescending, boolean nullsFirst) {}

    public static Plan of(Relation root, List<String> names) {
        return new Plan(
                root,
                List.of(),
                0,
                Long.MAX_VALUE,
                IntStream.range(0, names.size()).boxed().toList(),
                names,
                "");
    }

    public boolean hasPseudonyms() {
        return !pseudonymKeyId.isEmpty();
    }

    /** How many rows of the root can matter. */
    public long rowsNeeded() {
        return limit > Long.MAX_VALUE - offset ? Long.MAX_VALUE : offset + limit;
    }

    public Comparator<List<@Nullable Object>> comparator() {
        return (one, two) -> {
            for (SortKey key : order) {
                Object first = one.get(key.position());
                Object second = two.get(key.position());
                int sign = first == null || second == null
                        ? Boolean.compare(first == null, second == null) * (key.nullsFirst() ? -1 : 1)
                        : Scalars.compare(first, second) * (key.isDescending() ? -1 : 1);
                if (sign != 0) {
                    return sign;
                }
            }
            return 0;
        };
    }

    /** Every step, inputs first. */
    public Stream<Relation> steps() {
        return stepsOf(root);
    }

    /** The round in which the last row is made. Rows that change sites are complete only when all sites have ended a round. */
    public int lastRound() {
        return roundOf(root);
    }

    public static int roundOf(Relation relation) {
        int latest = inputsOf(relation).stream().mapToInt(Plan::roundOf).max().orElse(0);
        return relation instanceof Relation.HashJoin || relation instanceof Relation.Group ? latest + 1 : latest;
    }

    public static List<Relation> inputsOf(Relation relation) {
        if (relation instanceof Relation.HashJoin join) {
            return List.of(join.left(), join.right());
        }
        if (relation instanceof Relation.FetchJoin join) {
            return List.of(join.left(), join.right());
        }
        if (relation instanceof Relation.Group group) {
            return List.of(group.input());
        }
        return relation instanceof Relation.Filter filter
                ? List.of(filter.input())
                : relation instanceof Relation.Project project ? List.of(project.input()) : List.of();
    }

    private static Stream<Relation> stepsOf(Relation relation) {
        return Stream.concat(inputsOf(relation).stream().flatMap(Plan::stepsOf), Stream.of(relation));
    }
}
