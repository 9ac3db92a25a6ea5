package dev.tracevault.capture.packet;

import dev.tracevault.model.Bytes;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpProtocol;
import java.util.zip.CRC32C;

/**
 * Hashes what stays the same when a packet is switched or routed. That leaves out the link header, tunnels, the TTL, the
 * traffic class and the IP checksum; and the transport checksum, which offloading fills in on the way.
 */
final class PacketIdentity {
    /** The identity of a packet that is never taken for a copy. */
    static final long NONE = 0;

    /**
     * How much is hashed of a payload that was cut short. Copies with different link headers are cut at different
     * places.
     */
    private static final int CUT_PAYLOAD_BYTES = 16;

    private static final int UDP_CHECKSUM_BYTES = 2;
    /** Ethernet and IPv4 as the hardware and protocol types (RFC 826). */
    private static final int ARP_START = 0x0001_0800;

    private static final int ARP_BYTES = 28;
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final CRC32C checksum = new CRC32C();

    void setForIp(Packet packet, int outerIpStart, int innerIpStart) {
        packet.linkHash = linkHash(packet, outerIpStart) + innerIpStart - outerIpStart;
        long hash = add(add(add(add(0, packet.srcHigh), packet.srcLow), packet.dstHigh), packet.dstLow);
        hash = add(hash, pair(packet.ipBytes, packet.fragmentId));
        hash = add(hash, pair(packet.protocol, packet.srcPort << 16 | (packet.dstPort & 0xFFFF)));
        if (packet.kind == Packet.Kind.FRAGMENT) {
            hash = add(hash, pair(packet.fragmentOffset, payloadHash(packet, 0)));
        } else if (packet.hasTransport && packet.protocol == IpProtocol.TCP) {
            hash = addTcp(hash, packet);
        } else if (packet.hasTransport) {
            hash = add(hash, payloadHash(packet, packet.protocol == IpProtocol.UDP ? UDP_CHECKSUM_BYTES : 0));
        } else if (packet.fragmentId == 0) {
            packet.identity = NONE; // Too little was captured to tell it from other packets.
            return;
        }
        packet.identity = finish(hash);
    }

    /**
     * Sets the identity of a frame without IP. It includes the link header, which may be all that differs between two
     * such frames. ARP is the exception, since its content names the sender.
     */
    void setForOther(Packet packet) {
        packet.linkHash = linkHash(packet, packet.payloadStart);
        boolean arp = packet.payloadCaptured >= ARP_BYTES && Bytes.i32(packet.bytes, packet.payloadStart) == ARP_START;
        if (!arp && packet.payloadCaptured < packet.payloadLength) {
            packet.identity = NONE; // It may differ from other frames in the part that was cut off.
            return;
        }
        int content = checksum(packet.bytes, packet.payloadStart, arp ? ARP_BYTES : packet.payloadCaptured);
        packet.identity = finish(pair(arp ? 0 : packet.linkHash, content));
    }

    /**
     * The sequence numbers identify the payload, so it is not hashed. Nor are a SYN's options, which a router may
     * change to clamp the segment size.
     */
    private static long addTcp(long start, Packet packet) {
        long hash = add(start, pair(packet.sequence, packet.acknowledgement));
        hash = add(hash, pair(packet.tcpFlags, packet.window));
        if (!packet.hasFlag(TcpFlag.SYN)) {
            for (int at = packet.payloadStart - packet.tcpOptionBytes; at < packet.payloadStart; at += 4) {
                hash = add(hash, Bytes.i32(packet.bytes, at));
            }
        }
        return hash;
    }

    /** For a payload that was cut short, the checksum field just before it is hashed in place of the missing part. */
    private int payloadHash(Packet packet, int checksumBytes) {
        return packet.payloadCaptured == packet.payloadLength
                ? checksum(packet.bytes, packet.payloadStart, packet.payloadCaptured)
                : checksum(
                        packet.bytes,
                        packet.payloadStart - checksumBytes,
                        checksumBytes + Math.min(packet.payloadCaptured, CUT_PAYLOAD_BYTES));
    }

    private int linkHash(Packet packet, int end) {
        // Linux leaves the unused part of a cooked header's address uninitialised.
        int length =
                switch (packet.linkType) {
                    case LinkTypes.LINUX_SLL -> 6 + Math.min(Bytes.u16(packet.bytes, packet.frameStart + 4), 8);
                    case LinkTypes.LINUX_SLL2 -> 12 + Math.min(Bytes.u8(packet.bytes, packet.frameStart + 11), 8);
                    default -> end - packet.frameStart;
                };
        return checksum(packet.bytes, packet.frameStart, length) + 31 * (end - packet.frameStart);
    }

    private int checksum(byte[] bytes, int start, int length) {
        checksum.reset();
        checksum.update(bytes, start, length);
        return (int) checksum.getValue();
    }

    private static long pair(int high, int low) {
        return (long) high << 32 | Integer.toUnsignedLong(low);
    }

    private static long add(long hash, long value) {
        return Long.rotateLeft((hash ^ value) * MULTIPLIER, 29);
    }

    private static long finish(long hash) {
        return Hashes.mix(hash) | Long.MIN_VALUE;
    }
}
