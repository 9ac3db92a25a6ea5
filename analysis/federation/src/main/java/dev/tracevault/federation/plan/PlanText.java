package dev.tracevault.federation.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats a plan for EXPLAIN and the audit log, with one line for each step, above the step's inputs. */
public final class PlanText {
    private PlanText() {}

    public static List<String> lines(Plan plan) {
        List<String> names = namesOf(plan.root());
        List<String> lines = new ArrayList<>();
        lines.add("Collect " + String.join(", ", plan.names())
                + (plan.order().isEmpty()
                        ? ""
                        : plan.order().stream()
                                .map(key -> names.get(key.position()) + (key.isDescending() ? " DESC" : ""))
                                .collect(Collectors.joining(", ", " ordered by ", "")))
                + (plan.limit() == Long.MAX_VALUE ? "" : ", at most " + plan.rowsNeeded() + " rows from each site")
                + (plan.hasPseudonyms() ? ", with pseudonyms for addresses" : ""));
        add(plan.root(), "  ", lines);
        return lines;
    }

    private static void add(Relation relation, String indent, List<String> lines) {
        lines.add(indent + describe(relation));
        Plan.inputsOf(relation).forEach(input -> add(input, indent + "  ", lines));
    }

    private static String describe(Relation relation) {
        if (relation instanceof Relation.Scan scan) {
            return "Scan " + scan.table() + "(" + String.join(", ", namesOf(scan)) + ")";
        }
        if (relation instanceof Relation.Filter filter) {
            return "Filter " + filter.condition().show(namesOf(filter.input()));
        }
        if (relation instanceof Relation.Project project) {
            List<String> names = namesOf(project.input());
            return "Project "
                    + project.expressions().stream()
                            .map(expression -> expression.show(names))
                            .collect(Collectors.joining(", "));
        }
        if (relation instanceof Relation.HashJoin join) {
            return "Symmetric hash join on " + list(join.left(), join.leftKey()) + " = "
                    + list(join.right(), join.rightKey());
        }
        if (relation instanceof Relation.FetchJoin join) {
            return "Fetch matches for " + list(join.left(), List.of(join.leftKey())) + " from "
                    + join.publication().table() + ", published by "
                    + join.publication().key();
        }
        return relation instanceof Relation.Group
                ? "Combine in the network " + String.join(", ", namesOf(relation))
                : "Check the published copy of "
                        + ((Relation.Balance) relation).publication().table();
    }

    private static String list(Relation relation, List<Integer> positions) {
        return positions.stream().map(namesOf(relation)::get).collect(Collectors.joining(", "));
    }

    private static List<String> namesOf(Relation relation) {
        if (relation instanceof Relation.Scan scan) {
            return scan.columns().stream().map(Relation.Attribute::name).toList();
        }
        if (relation instanceof Relation.Project project) {
            return project.names();
        }
        List<String> inputs = Plan.inputsOf(relation).stream()
                .flatMap(input -> namesOf(input).stream())
                .toList();
        if (relation instanceof Relation.Group group) {
            return Stream.concat(
                            group.key().stream().map(inputs::get),
                            group.totals().stream()
                                    .map(total -> total.kind().name().toLowerCase(Locale.ROOT) + "("
                                            + total.argument().stream()
                                                    .map(inputs::get)
                                                    .findFirst()
                                                    .orElse("*") + ")"))
                    .toList();
        }
        return inputs;
    }
}
