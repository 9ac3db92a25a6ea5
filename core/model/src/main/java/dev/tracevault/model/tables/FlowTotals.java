package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.Micros;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.scope.TimeRange;
import java.time.Instant;
import java.util.List;

/** The view {@code totals}, which is added up from {@code flows} as it is read. */
public final class FlowTotals {
    public static final long PERIOD_MICROS = 300_000_000;

    public static final Table TABLE = new Table.Builder()
            .build("totals", TableKind.EVENTS, "A sum of one source's flows that began in the same five minutes")
            .withColumns(List.of(Table.TS, Table.SENSOR, Table.SOURCE_ID, Traffic.FLOWS, Flows.PACKETS, Flows.BYTES));

    private FlowTotals() {}

    /** The whole periods that start in a range. */
    public static TimeRange periodsIn(TimeRange range) {
        Bounds micros = range.micros();
        return new TimeRange(
                range.from() == null ? null : roundUp(micros.first()),
                range.to() == null ? null : roundUp(micros.last() + 1));
    }

    /** Whether a table has the name and the columns with which the first release's collector stored these sums. */
    public static boolean isStoredAs(Table table) {
        return table.name().equals(TABLE.name())
                && table.kind() == TableKind.RESULTS
                && ReferenceTables.ownColumns(table).stream()
                        .map(Column::name)
                        .toList()
                        .equals(List.of("flows", "packets", "bytes"));
    }

    private static Instant roundUp(long micros) {
        return Micros.toInstant(micros + Math.floorMod(-micros, PERIOD_MICROS));
    }
}
