package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import java.util.List;

/** Every built-in table. */
public final class Tables {
    public static final List<Table> ALL = List.of(
            Flows.TABLE,
            Connections.TABLE,
            Http.TABLE,
            Dns.TABLE,
            Tls.TABLE,
            Packets.TABLE,
            Auth.TABLE,
            Sources.TABLE,
            Evidence.TABLE,
            Senders.TABLE,
            Findings.TABLE,
            Audit.TABLE);

    private Tables() {}

    /** The columns whose values this one gives away, so that it must be as well protected as they are. */
    public static List<Column> revealedBy(Column column) {
        if (column.equals(Flows.SERVER_PORT)) {
            return List.of(Flows.DST_PORT, Flows.SRC_PORT);
        }
        if (column.equals(Flows.SECONDS)) {
            return Flows.COUNTERS;
        }
        return column.equals(Connections.SECONDS) ? Connections.COUNTERS : List.of();
    }
}
