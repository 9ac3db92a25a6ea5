package dev.tracevault.ingest.format;

import dev.tracevault.capture.packet.LinkTypes;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketDecoder;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.netflow.Flow;
import dev.tracevault.netflow.SampledHeaders;

/** Reads an exporter's sampled headers as the packets of a capture are read, so that both give the same flows. */
final class PacketHeaders implements SampledHeaders {
    private final PacketDecoder decoder = new PacketDecoder();
    private final Packet packet = new Packet();

    @Override
    public long describe(Link link, byte[] bytes, int start, int length, long frameBytes, Flow flow) {
        packet.linkType = switch (link) {
            case ETHERNET -> LinkTypes.ETHERNET;
            case PPP -> LinkTypes.PPP;
            case IP -> LinkTypes.RAW_IP;
        };
        packet.bytes = bytes;
        packet.frameStart = start;
        packet.capturedBytes = length;
        packet.wireBytes = frameBytes;
        decoder.decodeAlone(packet);
        if (packet.kind != Packet.Kind.IP && packet.kind != Packet.Kind.FRAGMENT) {
            return Flow.UNKNOWN;
        }
        flow.setAddresses(packet.ipv6, packet.srcHigh, packet.srcLow, packet.dstHigh, packet.dstLow);
        boolean icmp = IpProtocol.isIcmp(packet.protocol) && packet.hasTransport;
        flow.setTransport(
                packet.protocol,
                packet.srcPort,
                icmp ? packet.srcPort << 8 | packet.icmpCode : packet.dstPort,
                packet.hasTransport ? packet.tcpFlags : Flow.UNKNOWN);
        return packet.ipBytes;
    }
}
