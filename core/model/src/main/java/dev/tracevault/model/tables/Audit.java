package dev.tracevault.model.tables;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code audit}. */
public final class Audit {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column ROLE = COLUMNS.add(
            "role",
            ColumnType.TEXT,
            Protection.IDENTITIES,
            "The role of the caller's token (full or masked), or 'site' and the name of the calling peer");
    public static final Column CLIENT_IP = COLUMNS.address("client_ip", "The address that the request came from");
    public static final Column ACTION = COLUMNS.add(
            "action", ColumnType.TEXT, "The kind of request: sql, federated, report, search, findings or packets");
    public static final Column REQUEST = COLUMNS.add(
            "request",
            ColumnType.TEXT,
            Protection.RAW,
            "The query, plan or report that was asked for, or which packets");

    public static final Table TABLE = COLUMNS.build(
            "audit", TableKind.AUDIT, "A request to the server or a peer for a query, a report or a download");

    private Audit() {}
}
