package dev.tracevault.query.internal.duckdb;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An operator, expression or value in the JSON form of a DuckDB plan. A missing field or item reads as an empty node.
 */
record PlanNode(@Nullable Object json) {
    PlanNode get(String field) {
        return new PlanNode(json instanceof Map<?, ?> fields ? fields.get(field) : null);
    }

    PlanNode get(int index) {
        return new PlanNode(json instanceof List<?> items && index < items.size() ? items.get(index) : null);
    }

    List<PlanNode> items() {
        return json instanceof List<?> items ? items.stream().map(PlanNode::new).toList() : List.of();
    }

    /** The values of an object's fields, or the items of an array. */
    List<PlanNode> parts() {
        return json instanceof Map<?, ?> fields
                ? fields.values().stream().map(PlanNode::new).toList()
                : items();
    }

    List<PlanNode> children() {
        return get("children").items();
    }

    PlanNode firstChild() {
        return get("children").get(0);
    }

    String type() {
        return get("type").text();
    }

    String text() {
        return json instanceof String text ? text : "";
    }

    boolean isFalse() {
        return json instanceof Boolean value && !value;
    }

    OptionalLong number() {
        return json instanceof Number number ? OptionalLong.of(number.longValue()) : OptionalLong.empty();
    }
}
