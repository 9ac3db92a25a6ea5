package dev.tracevault.model.tables;

import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/**
 * The internal tables {@code _known_auth}, {@code _known_flows} and so on. Each has the columns of a table of events,
 * and the rows that were left out of that table because another source held their events already. If that source is
 * removed, they take the place of its rows.
 */
public final class KnownRows {
    private static final String PREFIX = "_known_";

    private KnownRows() {}

    public static Table of(Table events) {
        return new Table(
                PREFIX + events.name(),
                "A row that is not in " + events.name() + ", because another source holds its event",
                TableKind.KNOWN_EVENTS,
                events.columns(),
                events.endTime(),
                events.columnsByRole(),
                events.defaultIpProtocol());
    }

    /** Given the name of one of these tables, returns that of its table of events. Any other name stays as it is. */
    public static String eventsName(String table) {
        return table.startsWith(PREFIX) ? table.substring(PREFIX.length()) : table;
    }
}
