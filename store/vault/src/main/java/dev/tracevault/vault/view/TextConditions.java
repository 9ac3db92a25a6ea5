package dev.tracevault.vault.view;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.scope.Subnet;
import dev.tracevault.vault.scan.Filter;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Turns any engine's SQL conditions on a view's text columns into tests of the stored columns. A condition that the
 * scanner cannot test lets every row pass.
 */
public final class TextConditions {
    private TextConditions() {}

    /** {@code column IN (values)}, compared byte for byte. */
    public static Filter in(View view, String column, Collection<String> values) {
        return stored(view, column)
                .<Filter>map(stored -> new Filter.In(stored, Set.copyOf(values)))
                .orElse(Filter.ANY);
    }

    /** {@code in_subnet(column, cidr)}. A bad subnet is left for the engine to report. */
    public static Filter inSubnet(View view, String column, String cidr) {
        return stored(view, column)
                .<Filter>flatMap(
                        stored -> Subnet.tryParse(cidr).map(subnet -> new Filter.InSubnet(stored, List.of(subnet))))
                .orElse(Filter.ANY);
    }

    /** Goes by name, as the columns of {@code traffic} are in other places than those of {@code flows}. */
    private static Optional<Column> stored(View view, String name) {
        return view.stored().column(name).filter(column -> column.type() == ColumnType.TEXT);
    }
}
