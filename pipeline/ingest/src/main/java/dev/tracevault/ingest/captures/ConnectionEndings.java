package dev.tracevault.ingest.captures;

import dev.tracevault.capture.packet.TcpFlag;
import dev.tracevault.capture.tcp.ConnectionState;
import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.scope.Bounds;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.file.DataFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds how joined TCP connections ended. The state {@code joined mid-stream} hides a part's FINs and resets, but the
 * flags in {@code flows} show them.
 */
final class ConnectionEndings {
    private static final List<Column> COLUMNS = List.of(
            Table.TS,
            Table.SOURCE_ID,
            Flows.END_TS,
            Flows.SRC_IP,
            Flows.DST_IP,
            Flows.SRC_PORT,
            Flows.DST_PORT,
            Flows.PROTOCOL,
            Flows.TCP_FLAGS);

    /** The flags that one side of a connection sent. */
    private static final class SentFlags {
        final Bounds span;
        long flags;

        SentFlags(Bounds span) {
            this.span = span;
        }
    }

    private record Unsettled(LoadedRow row, SentFlags client, SentFlags server) {}

    private final List<Unsettled> unsettled = new ArrayList<>();
    private final Map<FiveTuple, List<SentFlags>> byDirection = new HashMap<>();

    /** Takes a joined connection whose state {@link #settle} is to set. */
    void add(LoadedRow connection) {
        Unsettled one = new Unsettled(connection, new SentFlags(connection.span()), new SentFlags(connection.span()));
        FiveTuple fromClient = FiveTuple.ofClient(connection);
        byDirection.computeIfAbsent(fromClient, unused -> new ArrayList<>(1)).add(one.client());
        byDirection
                .computeIfAbsent(fromClient.reversed(), unused -> new ArrayList<>(1))
                .add(one.server());
        unsettled.add(one);
    }

    void settle(Comparison comparison) {
        TimeSpans times = new TimeSpans(unsettled.stream().map(one -> one.row().span()));
        for (DataFile file : comparison.files(Flows.TABLE, times)) {
            comparison.vault.forEachRow(List.of(file), COLUMNS, row -> {
                long flags = row.getLong(Flows.TCP_FLAGS) & (TcpFlag.FIN | TcpFlag.RST);
                if (flags != 0 && comparison.includes(file, row.getLong(Table.SOURCE_ID), Flows.TABLE)) {
                    Bounds span = new Bounds(row.getLong(Table.TS), row.getLong(Flows.END_TS));
                    for (SentFlags sent : byDirection.getOrDefault(ConversationGroup.directionOfFlow(row), List.of())) {
                        sent.flags |= sent.span.overlaps(span) ? flags : 0;
                    }
                }
            });
        }
        for (Unsettled one : unsettled) {
            if ((one.client().flags & one.server().flags & TcpFlag.FIN) != 0) {
                one.row().set(Connections.STATE, ConnectionState.CLOSED.label());
            } else if (((one.client().flags | one.server().flags) & TcpFlag.RST) != 0) {
                one.row().set(Connections.STATE, ConnectionState.RESET.label());
            }
        }
    }
}
