package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.INTEGER;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;

/**
 * The columns that {@code http}, {@code dns} and {@code tls} start with: the client, the server and their connection.
 */
public final class Exchanges {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column CONNECTION_ID =
            COLUMNS.add("connection_id", BIGINT, "The connection that carried the request; joins to connections");
    public static final Column CLIENT_IP = COLUMNS.address("client_ip", "The client's address");
    public static final Column SERVER_IP = COLUMNS.address("server_ip", "The server's address");
    public static final Column SERVER_PORT = COLUMNS.add("server_port", INTEGER, "The server's port");

    private Exchanges() {}

    static Table.Builder newBuilder() {
        return COLUMNS.copy()
                .role(ColumnRole.SOURCE_ADDRESS, CLIENT_IP)
                .role(ColumnRole.DESTINATION_ADDRESS, SERVER_IP)
                .role(ColumnRole.PORT, SERVER_PORT)
                .role(ColumnRole.CONNECTION_ID, CONNECTION_ID);
    }
}
