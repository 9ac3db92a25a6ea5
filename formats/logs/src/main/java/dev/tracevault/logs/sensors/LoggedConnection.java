package dev.tracevault.logs.sensors;

import dev.tracevault.logs.records.Fields;
import dev.tracevault.logs.records.RecordRows;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.Flows;
import org.jspecify.annotations.Nullable;

/** A connection in a sensor's log. It gives a row of {@code connections}, and one of {@code flows} for each side that sent. */
record LoggedConnection(Ends ends, long startMicros, long endMicros, Side client, Side server) {

    /** The values in the three rows. */
    private static final int VALUES = 42;

    static final int FIN = 1;
    static final int SYN = 2;
    static final int RST = 4;
    static final int PSH = 8;
    static final int ACK = 16;

    /** What one end sent. A value that the log lacks is negative. */
    record Side(long packets, long bytes, int tcpFlags, int icmpType, int icmpCode) {}

    /** The row of {@code connections} is begun last, so that the caller can add to it. */
    RecordRows rows(String loggedBy) {
        RecordRows rows = new RecordRows(VALUES);
        boolean hasPorts = IpProtocol.hasPorts(ends.protocol());
        addFlow(rows, ends, client, loggedBy);
        addFlow(rows, ends.reversed(), server, loggedBy);
        return rows.begin(Connections.TABLE, startMicros)
                .number(Connections.CONNECTION_ID, ends.id())
                .time(Connections.END_TS, endMicros)
                .address(Connections.CLIENT_IP, ends.client())
                .address(Connections.SERVER_IP, ends.server())
                .number(Connections.CLIENT_PORT, hasPorts ? ends.clientPort() : Fields.UNKNOWN)
                .number(Connections.SERVER_PORT, hasPorts ? ends.serverPort() : Fields.UNKNOWN)
                .number(Connections.PROTOCOL, ends.protocol())
                .number(Connections.CLIENT_PACKETS, client.packets())
                .number(Connections.CLIENT_BYTES, client.bytes())
                .number(Connections.SERVER_PACKETS, server.packets())
                .number(Connections.SERVER_BYTES, server.bytes())
                .text(Connections.LOGGED_BY, loggedBy)
                .text(Connections.STATE, state());
    }

    /** The same words as for a captured connection. */
    private @Nullable String state() {
        if (ends.protocol() != IpProtocol.TCP) {
            return server.packets() < 0 ? null : server.packets() > 0 ? "established" : "unanswered";
        }
        if (client.tcpFlags() < 0 || server.tcpFlags() < 0) {
            return null;
        }
        int either = client.tcpFlags() | server.tcpFlags();
        if ((either & SYN) == 0) {
            return "joined mid-stream";
        }
        if ((server.tcpFlags() & SYN) == 0 && (client.tcpFlags() & ACK) == 0) {
            return (server.tcpFlags() & RST) != 0 ? "refused" : "unanswered";
        }
        if ((client.tcpFlags() & server.tcpFlags() & FIN) != 0) {
            return "closed";
        }
        return (either & RST) != 0 ? "reset" : "established";
    }

    private void addFlow(RecordRows rows, Ends direction, Side sender, String loggedBy) {
        if (sender.packets() == 0) {
            return;
        }
        rows.begin(Flows.TABLE, startMicros)
                .time(Flows.END_TS, endMicros)
                .address(Flows.SRC_IP, direction.client())
                .address(Flows.DST_IP, direction.server())
                .number(Flows.PROTOCOL, ends.protocol())
                .number(Flows.PACKETS, sender.packets())
                .number(Flows.BYTES, sender.bytes())
                .text(Flows.LOGGED_BY, loggedBy);
        if (IpProtocol.hasPorts(ends.protocol())) {
            rows.number(Flows.SRC_PORT, direction.clientPort())
                    .number(Flows.DST_PORT, direction.serverPort())
                    .number(Flows.SERVER_PORT, ends.serverPort())
                    .number(Flows.TCP_FLAGS, ends.protocol() == IpProtocol.TCP ? sender.tcpFlags() : Fields.UNKNOWN);
        } else if (IpProtocol.isIcmp(ends.protocol())) {
            rows.number(Flows.ICMP_TYPE, sender.icmpType()).number(Flows.ICMP_CODE, sender.icmpCode());
        }
    }
}
