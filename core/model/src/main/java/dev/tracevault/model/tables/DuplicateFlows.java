package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import java.util.List;

/** The columns of {@code _duplicates}, which lists the rows of {@code flows} that repeat another observer's traffic. */
public final class DuplicateFlows {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column STRIPE =
            COLUMNS.addInternal("_stripe", List.of(), "The data file's path, '#' and the stripe's number");
    public static final Column POSITIONS =
            COLUMNS.addInternal("_positions", List.of(), "A bitmap of the stripe's duplicate rows, in Base64");

    public static final Table TABLE =
            COLUMNS.build("_duplicates", TableKind.DERIVED, "The rows of one stripe of flows that traffic leaves out");

    private DuplicateFlows() {}
}
