package dev.tracevault.vault.overlap;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.tables.Traffic;
import java.util.List;

/** Says which observers' rows are compared when duplicate traffic is removed. Each mode is a view in SQL. */
public enum Deduplication {
    ONCE("traffic", List.of()),

    /** As {@link #ONCE}, but a capture's row is kept even if an exporter counted somewhat more bytes. */
    CAPTURES_FIRST("traffic_captures_first", List.of()),

    PER_SENSOR("traffic_per_sensor", List.of(Table.SENSOR)),
    PER_EXPORTER("traffic_per_exporter", List.of(Traffic.EXPORTER)),
    PER_IN_INTERFACE("traffic_per_in_interface", List.of(Traffic.EXPORTER, Traffic.IN_INTERFACE)),
    PER_OUT_INTERFACE("traffic_per_out_interface", List.of(Traffic.EXPORTER, Traffic.OUT_INTERFACE));

    private final String viewName;

    @SuppressWarnings("ImmutableEnumChecker") // The lists cannot be changed.
    private final List<Column> groups;

    Deduplication(String viewName, List<Column> groups) {
        this.viewName = viewName;
        this.groups = groups;
    }

    public String viewName() {
        return viewName;
    }

    /** Rows that differ in any of these columns are never duplicates of each other. */
    List<Column> groups() {
        return groups;
    }
}
