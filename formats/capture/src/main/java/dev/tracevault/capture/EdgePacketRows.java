package dev.tracevault.capture;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.TcpFlag;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.EdgePackets;

/** Writes the rows of {@link EdgePackets}. */
final class EdgePacketRows {
    private final OverlapChecks checks;
    private final RowWriter row;
    private long second = -1;
    private boolean isEdge;

    EdgePacketRows(OverlapChecks checks, RowSink sink) {
        this.checks = checks;
        this.row = sink.writer(EdgePackets.TABLE);
    }

    /** Writes an IP packet if it is in an edge second. */
    void offer(Packet packet, long connectionId) {
        if (packet.timeMicros / 1_000_000 != second) {
            second = packet.timeMicros / 1_000_000;
            isEdge = checks.isEdge(second);
        }
        if (!isEdge) {
            return;
        }
        row.begin(packet.timeMicros, packet.source.id());
        row.setAddress(EdgePackets.SRC_IP, packet.ipv6, packet.srcHigh, packet.srcLow);
        row.setAddress(EdgePackets.DST_IP, packet.ipv6, packet.dstHigh, packet.dstLow);
        row.setIfKnown(EdgePackets.SRC_PORT, packet.srcPort);
        row.setIfKnown(EdgePackets.DST_PORT, packet.dstPort);
        row.setLong(EdgePackets.PROTOCOL, packet.protocol);
        row.setLong(EdgePackets.BYTES, packet.ipBytes);
        row.setBoolean(
                EdgePackets.IS_SEGMENT,
                packet.protocol == IpProtocol.TCP
                        && packet.hasTransport
                        && (packet.payloadLength > 0 || packet.hasFlag(TcpFlag.SYN | TcpFlag.FIN)));
        row.setIfKnown(EdgePackets.CONNECTION_ID, connectionId);
        row.end();
    }
}
