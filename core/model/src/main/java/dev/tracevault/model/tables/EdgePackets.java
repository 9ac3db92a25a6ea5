package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.BOOLEAN;
import static dev.tracevault.model.ColumnType.INTEGER;
import static dev.tracevault.model.Protection.ADDRESSES;

import dev.tracevault.model.Column;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/**
 * The columns of {@code _edge_packets}. Rows count packets by the second, which is too coarse for a second in which a
 * stored capture starts or ends. So an ingest lists its packets of those seconds here. The table exists only in the
 * staging area, and is never committed.
 */
public final class EdgePackets {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column SRC_IP = COLUMNS.address("src_ip", "The sender's address");
    public static final Column DST_IP = COLUMNS.address("dst_ip", "The receiver's address");
    public static final Column SRC_PORT = COLUMNS.add("src_port", INTEGER, ADDRESSES, "The sender's port or ICMP type");
    public static final Column DST_PORT =
            COLUMNS.add("dst_port", INTEGER, ADDRESSES, "The receiver's port, or what stands for it in ICMP");
    public static final Column PROTOCOL = COLUMNS.add("protocol", INTEGER, ADDRESSES, "IP protocol number");
    public static final Column BYTES = COLUMNS.add("bytes", BIGINT, ADDRESSES, "IP bytes, headers included");
    public static final Column IS_SEGMENT =
            COLUMNS.add("is_segment", BOOLEAN, ADDRESSES, "Whether it is a TCP segment with data, SYN or FIN");
    public static final Column CONNECTION_ID = COLUMNS.add("connection_id", BIGINT, "The packet's connection");

    public static final Table TABLE = COLUMNS.build(
            "_edge_packets", TableKind.DERIVED, "A new packet in a second in which a stored capture starts or ends");

    private EdgePackets() {}
}
