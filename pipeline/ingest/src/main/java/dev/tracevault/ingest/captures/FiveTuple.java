package dev.tracevault.ingest.captures;

import dev.tracevault.capture.packet.IcmpPorts;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Column;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.tables.Connections;
import dev.tracevault.model.tables.EdgePackets;
import dev.tracevault.model.tables.Flows;
import dev.tracevault.vault.scan.Row;
import java.util.Objects;

/** One direction of a conversation. A port is {@link Packet#NONE} if there is none. */
record FiveTuple(long protocol, String src, long srcPort, String dst, long dstPort) {
    /** For ICMP, the ports are those of {@link IcmpPorts}. */
    static FiveTuple ofFlow(LoadedRow flow) {
        int protocol = (int) flow.number(Flows.PROTOCOL);
        long srcPort = flow.number(Flows.SRC_PORT);
        long dstPort = flow.number(Flows.DST_PORT);
        if (IpProtocol.isIcmp(protocol)) {
            srcPort = flow.number(Flows.ICMP_TYPE);
            int counterpart = IcmpPorts.counterpart(protocol, (int) srcPort);
            dstPort = counterpart == Packet.NONE ? flow.number(Flows.ICMP_CODE) : counterpart;
        }
        return new FiveTuple(protocol, flow.text(Flows.SRC_IP), srcPort, flow.text(Flows.DST_IP), dstPort);
    }

    static FiveTuple ofPacket(LoadedRow packet) {
        return new FiveTuple(
                packet.number(EdgePackets.PROTOCOL),
                packet.text(EdgePackets.SRC_IP),
                packet.number(EdgePackets.SRC_PORT),
                packet.text(EdgePackets.DST_IP),
                packet.number(EdgePackets.DST_PORT));
    }

    /** From a connection's client to its server. */
    static FiveTuple ofClient(LoadedRow connection) {
        return new FiveTuple(
                connection.number(Connections.PROTOCOL),
                connection.text(Connections.CLIENT_IP),
                connection.number(Connections.CLIENT_PORT),
                connection.text(Connections.SERVER_IP),
                connection.number(Connections.SERVER_PORT));
    }

    /** Reads a direction as {@code connections} shows it, which has no ports for ICMP. */
    static FiveTuple read(Row row, Column protocol, Column src, Column srcPort, Column dst, Column dstPort) {
        return new FiveTuple(
                        row.getLong(protocol),
                        Objects.toString(row.getText(src), ""),
                        row.isNull(srcPort) ? Packet.NONE : row.getLong(srcPort),
                        Objects.toString(row.getText(dst), ""),
                        row.isNull(dstPort) ? Packet.NONE : row.getLong(dstPort))
                .withRealPortsOnly();
    }

    FiveTuple withRealPortsOnly() {
        return IpProtocol.hasPorts((int) protocol) ? this : new FiveTuple(protocol, src, Packet.NONE, dst, Packet.NONE);
    }

    FiveTuple reversed() {
        return new FiveTuple(protocol, dst, dstPort, src, srcPort);
    }

    /** The same value for both directions. */
    FiveTuple unordered() {
        int order = src.compareTo(dst);
        return order < 0 || (order == 0 && srcPort <= dstPort) ? this : reversed();
    }
}
