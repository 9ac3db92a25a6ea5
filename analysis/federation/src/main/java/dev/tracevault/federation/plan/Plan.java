package dev.tracevault.federation.plan;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query plan, as it is multicast to the sites.
 *
 * @param limit {@link Long#MAX_VALUE} if there is no limit
 * @param output the positions of the result's columns in the root's rows, which may have further columns to sort by
 * @param pseudonymKeyId the key with which all sites must replace addresses by pseudonyms, because one site does so;
 *     empty if no site does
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

    /** How many of the root's rows the result can need: the offset plus the limit. */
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

    /** Returns all steps, each after its inputs. */
    public Stream<Relation> steps() {
        return stepsOf(root);
    }

    /**
     * The number of the query's last round. Each hash join or grouping adds a round, because it moves rows between
     * sites and its input is complete only when all sites have ended the round before.
     */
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
