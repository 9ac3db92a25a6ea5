package dev.tracevault.model.internal.tables;

import dev.tracevault.model.internal.Table;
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
}
