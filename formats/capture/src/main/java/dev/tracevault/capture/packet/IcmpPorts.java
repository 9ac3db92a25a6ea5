package dev.tracevault.capture.packet;

import dev.tracevault.model.IpProtocol;

/**
 * Gives ICMP messages a pair of ports, as Community ID does, so that a request and its reply are one conversation. The
 * sender's port is the type. The receiver's is the type that answers it, or the code where nothing does.
 */
public final class IcmpPorts {
    private IcmpPorts() {}

    /** The type that answers, or is answered by, this one; {@link Packet#NONE} for a one-way message. */
    public static int counterpart(int protocol, int type) {
        if (protocol == IpProtocol.ICMP) {
            return switch (type) {
                case 0 -> 8;
                case 8 -> 0;
                case 9, 13, 15, 17 -> type + 1;
                case 10, 14, 16, 18 -> type - 1;
                default -> Packet.NONE;
            };
        }
        return switch (type) {
            case 128, 130, 133, 135, 139, 144 -> type + 1;
            case 129, 131, 134, 136, 140, 145 -> type - 1;
            default -> Packet.NONE;
        };
    }

    public static boolean isEchoReply(int protocol, int type) {
        return type == (protocol == IpProtocol.ICMP ? 0 : 129);
    }
}
