package dev.tracevault.capture.packet;

/** Fills in a packet's summary from its bytes. One thread uses it at a time; it allocates nothing. */
public final class PacketDecoder {
    private final FrameCursor cursor = new FrameCursor();
    private final PacketIdentity identity = new PacketIdentity();
    private int outerIpStart;
    private int innerIpStart;

    public void decode(Packet packet) {
        cursor.wrap(packet.bytes, packet.frameStart, packet.capturedBytes, packet.wireBytes);
        packet.kind = Packet.Kind.NOT_IP;
        Layer layer = LinkLayers.first(packet.linkType, cursor);
        if (layer == Layer.UNKNOWN_LINK) {
            packet.kind = Packet.Kind.UNKNOWN_LINK;
        } else {
            decodeFrom(layer, packet);
        }
        switch (packet.kind) {
            case IP, FRAGMENT -> identity.setForIp(packet, outerIpStart, innerIpStart);
            case NOT_IP -> {
                cursor.markPayloadOf(packet);
                identity.setForOther(packet);
            }
            default -> packet.identity = PacketIdentity.NONE;
        }
    }

    /**
     * Decodes a packet that was sampled alone. A first fragment gives its ports at once, as the others will not come.
     */
    public void decodeAlone(Packet packet) {
        decode(packet);
        if (packet.kind == Packet.Kind.FRAGMENT && packet.fragmentOffset == 0) {
            decodeFrom(Layer.IP_PAYLOAD, packet);
        }
    }

    /** Decodes the payload of joined fragments, starting from the transport layer of the given packet. */
    void decodeJoined(Packet packet, byte[] payload, int length) {
        packet.bytes = payload;
        packet.kind = Packet.Kind.IP;
        cursor.wrap(payload, 0, payload.length, length);
        decodeFrom(Layer.IP_PAYLOAD, packet);
    }

    // Every header is consumed or ends the loop. A tunnel whose inside is not IP stays a packet of the outer addresses.
    private void decodeFrom(Layer first, Packet packet) {
        Layer layer = first;
        while (layer != Layer.END) {
            layer = switch (layer) {
                case ETHERNET -> LinkLayers.ethernet(cursor);
                case MPLS -> LinkLayers.mpls(cursor);
                case PPPOE -> LinkLayers.pppoe(cursor);
                case PPP -> LinkLayers.ppp(cursor);
                case IP -> ip(packet);
                case IP_PAYLOAD -> IpLayers.payload(cursor, packet);
                case TRANSPORT -> TransportLayers.transport(cursor, packet);
                case BROKEN -> giveUp(packet);
                case UNKNOWN_LINK, END -> Layer.END;
            };
        }
    }

    private Layer ip(Packet packet) {
        innerIpStart = cursor.position();
        if (packet.kind == Packet.Kind.NOT_IP) {
            outerIpStart = innerIpStart;
        }
        return IpLayers.ip(cursor, packet);
    }

    private static Layer giveUp(Packet packet) {
        if (packet.kind == Packet.Kind.NOT_IP) {
            packet.kind = Packet.Kind.MALFORMED;
        }
        return Layer.END;
    }
}
