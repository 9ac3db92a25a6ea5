package dev.tracevault.capture;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.RowWriter;
import dev.tracevault.model.tables.Packets;

/** Writes the rows of {@code packets}. */
final class PacketRows {
    private final RowWriter row;

    PacketRows(RowSink sink) {
        row = sink.writer(Packets.TABLE);
    }

    void write(Packet packet, long connectionId) {
        row.begin(packet.timeMicros, packet.source.id());
        row.setIfKnown(Packets.TS_NS, packet.timeNanos);
        row.setLong(Packets.NUMBER, packet.number);
        row.setLong(Packets.WIRE_BYTES, packet.wireBytes);
        row.setLong(Packets.CAPTURED_BYTES, packet.capturedBytes);
        row.setIfKnown(Packets.CONNECTION_ID, connectionId);
        if (packet.kind == Packet.Kind.IP) {
            row.setAddress(Packets.SRC_IP, packet.ipv6, packet.srcHigh, packet.srcLow);
            row.setAddress(Packets.DST_IP, packet.ipv6, packet.dstHigh, packet.dstLow);
            row.setLong(Packets.PROTOCOL, packet.protocol);
            row.setLong(Packets.TTL, packet.ttl);
            if (IpProtocol.hasPorts(packet.protocol)) {
                row.setIfKnown(Packets.SRC_PORT, packet.srcPort);
                row.setIfKnown(Packets.DST_PORT, packet.dstPort);
            }
            if (packet.protocol == IpProtocol.TCP && packet.hasTransport) {
                row.setLong(Packets.TCP_FLAGS, packet.tcpFlags);
            }
        }
        row.end();
    }
}
