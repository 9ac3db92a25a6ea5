package dev.tracevault.model.tables;

import static dev.tracevault.model.ColumnType.BIGINT;
import static dev.tracevault.model.ColumnType.INTEGER;
import static dev.tracevault.model.ColumnType.TEXT;
import static dev.tracevault.model.Protection.CONTENT;

import dev.tracevault.model.Column;
import dev.tracevault.model.ColumnRole;
import dev.tracevault.model.ColumnType;
import dev.tracevault.model.Protection;
import dev.tracevault.model.Table;
import dev.tracevault.model.TableKind;

/** The columns of {@code alerts}. */
public final class Alerts {
    private static final Table.Builder COLUMNS = new Table.Builder();

    public static final Column CONNECTION_ID =
            COLUMNS.add("connection_id", BIGINT, "The connection that raised the alert; joins to connections");
    public static final Column SRC_IP =
            COLUMNS.address("src_ip", "The sender of the packet, or the host that the notice blames");
    public static final Column DST_IP = COLUMNS.address("dst_ip", "The receiver, or the host that was targeted");
    public static final Column SRC_PORT = COLUMNS.add("src_port", INTEGER, "The sender's port, if it is given");
    public static final Column DST_PORT = COLUMNS.add("dst_port", INTEGER, "The receiver's port, if it is given");
    public static final Column PROTOCOL = COLUMNS.add("protocol", INTEGER, "IP protocol number: 6 is TCP, 17 UDP");
    public static final Column LOGGED_BY =
            COLUMNS.add("logged_by", TEXT, "The program that raised it: suricata or zeek");
    public static final Column SIGNATURE =
            COLUMNS.add("signature", TEXT, CONTENT, "The rule's message, or the type of Zeek's notice");
    public static final Column SIGNATURE_ID = COLUMNS.add("signature_id", BIGINT, "The number of Suricata's rule");
    public static final Column CATEGORY = COLUMNS.add("category", TEXT, CONTENT, "The class of Suricata's rule");
    public static final Column SEVERITY =
            COLUMNS.add("severity", INTEGER, "The priority of Suricata's rule; 1 is the highest");
    public static final Column BLOCKED =
            COLUMNS.add("blocked", ColumnType.BOOLEAN, "Whether the sensor stopped the traffic");
    public static final Column MESSAGE = COLUMNS.add("message", TEXT, Protection.RAW, "What Zeek's notice says");

    public static final Table TABLE = COLUMNS.role(ColumnRole.SOURCE_ADDRESS, SRC_IP)
            .role(ColumnRole.DESTINATION_ADDRESS, DST_IP)
            .role(ColumnRole.PORT, SRC_PORT, DST_PORT)
            .role(ColumnRole.IP_PROTOCOL, PROTOCOL)
            .role(ColumnRole.CONNECTION_ID, CONNECTION_ID)
            .role(ColumnRole.DETAIL, SIGNATURE, SEVERITY)
            .build("alerts", TableKind.EVENTS, "An alert of Suricata's, or a notice of Zeek's");

    private Alerts() {}
}
