package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.INTEGER;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code packets}. */
public final class Packets {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column TS_NS =
            COLUMNS.add("ts_ns", BIGINT, "Nanoseconds since 1970; NULL if the record has no usable time");
    public static final Column NUMBER =
            COLUMNS.add("number", BIGINT, "The packet's position in its file, counting from 1");
    public static final Column WIRE_BYTES =
            COLUMNS.add("wire_bytes", BIGINT, "The frame's length on the wire, in bytes");
    public static final Column CAPTURED_BYTES =
            COLUMNS.add("captured_bytes", INTEGER, "How many bytes of the frame were captured");
    public static final Column SRC_IP = COLUMNS.address("src_ip", "The sender's address; NULL if the packet is not IP");
    public static final Column DST_IP = COLUMNS.address("dst_ip", "The receiver's address");
    public static final Column SRC_PORT =
            COLUMNS.add("src_port", INTEGER, "The sender's port, if the protocol has ports");
    public static final Column DST_PORT =
            COLUMNS.add("dst_port", INTEGER, "The receiver's port, if the protocol has ports");
    public static final Column PROTOCOL = COLUMNS.add("protocol", INTEGER, "IP protocol number: 6 is TCP, 17 UDP");
    public static final Column TCP_FLAGS =
            COLUMNS.add("tcp_flags", INTEGER, "The sum of the packet's TCP flags: 1 FIN, 2 SYN, 4 RST, 8 PSH, 16 ACK");
    public static final Column TTL = COLUMNS.add("ttl", INTEGER, "The IPv4 time to live, or the IPv6 hop limit");
    public static final Column CONNECTION_ID =
            COLUMNS.add("connection_id", BIGINT, "The connection that the packet belongs to; joins to connections");

    public static final Table TABLE = COLUMNS.role(ColumnRole.SOURCE_ADDRESS, SRC_IP)
            .role(ColumnRole.DESTINATION_ADDRESS, DST_IP)
            .role(ColumnRole.PORT, SRC_PORT, DST_PORT)
            .role(ColumnRole.IP_PROTOCOL, PROTOCOL)
            .role(ColumnRole.CONNECTION_ID, CONNECTION_ID)
            .role(ColumnRole.DETAIL, NUMBER, WIRE_BYTES)
            .build("packets", TableKind.EVENTS, "A captured packet; stored only by ingest --packets");

    private Packets() {}
}
