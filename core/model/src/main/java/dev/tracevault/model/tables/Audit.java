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
            "role", ColumnType.TEXT, Protection.IDENTITIES, "The token's role, full or masked; or site and its name");
    public static final Column CLIENT_IP = COLUMNS.address("client_ip", "Where the request came from");
    public static final Column ACTION =
            COLUMNS.add("action", ColumnType.TEXT, "sql, federated, report, findings or packets");
    public static final Column REQUEST =
            COLUMNS.add("request", ColumnType.TEXT, Protection.RAW, "The query, plan or report, or whose packets");

    public static final Table TABLE =
            COLUMNS.build("audit", TableKind.AUDIT, "A query, report or download that a server or a peer was asked for");

    private Audit() {}
}
