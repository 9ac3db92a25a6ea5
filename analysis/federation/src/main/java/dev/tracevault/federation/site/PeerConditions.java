package dev.tracevault.federation.site;

import dev.tracevault.federation.plan.Expression;
import dev.tracevault.vault.scan.Filter;
import dev.tracevault.vault.view.TextConditions;
import dev.tracevault.vault.view.View;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Translates a plan's conditions on text into the scanner's filter. Any other condition lets every row pass.
 *
 * @param names the scanned columns, to which the plan's fields refer
 */
record PeerConditions(View view, List<String> names) {
    Filter translate(Expression condition) {
        if (!(condition instanceof Expression.Call call) || call.arguments().size() < 2) {
            return Filter.ANY;
        }
        Expression left = call.arguments().get(0);
        Expression right = call.arguments().get(1);
        return switch (call.operator()) {
            case AND -> Filter.all(call.arguments().stream().map(this::translate));
            case OR -> Filter.any(call.arguments().stream().map(this::translate));
            case EQUALS ->
                left instanceof Expression.Field ? test(left, right, this::equal) : test(right, left, this::equal);
            case IN_SUBNET -> test(left, right, (column, cidr) -> TextConditions.inSubnet(view, column, cidr));
            default -> Filter.ANY;
        };
    }

    private Filter equal(String column, String text) {
        return TextConditions.in(view, column, List.of(text));
    }

    private Filter test(Expression column, Expression text, BiFunction<String, String, Filter> toFilter) {
        return column instanceof Expression.Field field
                        && text instanceof Expression.Constant constant
                        && constant.value() instanceof String value
                ? toFilter.apply(names.get(field.position()), value)
                : Filter.ANY;
    }
}
