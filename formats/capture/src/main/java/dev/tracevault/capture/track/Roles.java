package dev.tracevault.capture.track;

import dev.tracevault.capture.packet.IcmpPorts;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.IpProtocol;

/** Guesses which side is the client from a connection's first packet, for when no handshake says. */
final class Roles {
    private static final int FIRST_REGISTERED_PORT = 1024;
    private static final int FIRST_EPHEMERAL_PORT = 32_768;

    private Roles() {}

    static boolean senderSeemsClient(Packet packet) {
        if (IpProtocol.isIcmp(packet.protocol)) {
            return !IcmpPorts.isEchoReply(packet.protocol, packet.srcPort);
        }
        if (!IpProtocol.hasPorts(packet.protocol) || isToGroup(packet)) {
            return true;
        }
        // A capture can join a TCP connection anywhere, but the first datagram that it sees is usually a request.
        return packet.protocol == IpProtocol.TCP
                ? portRange(packet.srcPort) >= portRange(packet.dstPort)
                : packet.srcPort >= FIRST_REGISTERED_PORT || packet.dstPort < FIRST_REGISTERED_PORT;
    }

    private static boolean isToGroup(Packet packet) {
        return packet.isMulticast() || (!packet.ipv6 && packet.dstLow == 0xFFFFFFFFL);
    }

    private static int portRange(int port) {
        return port < FIRST_REGISTERED_PORT ? 0 : port < FIRST_EPHEMERAL_PORT ? 1 : 2;
    }
}
