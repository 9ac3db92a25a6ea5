package dev.tracevault.collector.erasure.match;

import dev.tracevault.model.Bytes;

/**
 * Finds a subnet's addresses in the fields that packets have for them. Each kind is recognised by the fixed bytes beside
 * it, so it is found at any depth: in a tunnel, in an ICMP error or in a sampled header.
 */
final class AddressFields {
    /** ARP for IPv4 over Ethernet: the protocol type and the two lengths (RFC 826). */
    private static final int ARP = 0x0800_0604;

    /** The type and class of a DNS record, which its time to live and its length follow (RFC 1035, section 4.1.3). */
    private static final int DNS_A = 0x0001_0001;

    private static final int DNS_AAAA = 0x001C_0001;

    /** It follows the 236 fixed bytes of a DHCP message (RFC 2131, section 3). */
    private static final int DHCP_COOKIE = 0x6382_5363;

    private static final int DHCP_CLIENT_BEFORE_COOKIE = 224;
    private static final int IPV6_ETHER_TYPE = 0x86DD;

    private AddressFields() {}

    static boolean anyIn(AddressBlock block, byte[] bytes, int from, int to) {
        for (int at = from; at + 14 <= to; at++) {
            if (block.isIpv4() ? hasIpv4At(block, bytes, from, at, to) : hasIpv6At(block, bytes, from, at, to)) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasIpv4At(AddressBlock block, byte[] bytes, int from, int at, int to) {
        return switch (Bytes.i32(bytes, at)) {
            case ARP -> block.isAt(bytes, at + 12, to) || block.isAt(bytes, at + 22, to);
            case DNS_A -> Bytes.u16(bytes, at + 8) == 4 && block.isAt(bytes, at + 10, to);
            case DHCP_COOKIE ->
                at - from >= DHCP_CLIENT_BEFORE_COOKIE
                        && (block.isAt(bytes, at - DHCP_CLIENT_BEFORE_COOKIE, to)
                                || block.isAt(bytes, at - DHCP_CLIENT_BEFORE_COOKIE + 4, to));
            default -> isIpv4Header(bytes, at) && (block.isAt(bytes, at + 12, to) || block.isAt(bytes, at + 16, to));
        };
    }

    private static boolean hasIpv6At(AddressBlock block, byte[] bytes, int from, int at, int to) {
        if (Bytes.i32(bytes, at) == DNS_AAAA) {
            return Bytes.u16(bytes, at + 8) == 16 && block.isAt(bytes, at + 10, to);
        }
        return bytes[at] >> 4 == 6
                && (at == from || (at - from >= 2 && Bytes.u16(bytes, at - 2) == IPV6_ETHER_TYPE))
                && (block.isAt(bytes, at + 8, to) || block.isAt(bytes, at + 24, to));
    }

    /** A header without options, of a packet that is not a later fragment, for a common protocol. */
    private static boolean isIpv4Header(byte[] bytes, int at) {
        return bytes[at] == 0x45
                && (Bytes.u16(bytes, at + 6) & 0x9FFF) == 0
                && switch (Bytes.u8(bytes, at + 9)) {
                    case 1, 2, 4, 6, 17, 41, 47, 50, 51, 89, 112, 132 -> true;
                    default -> false;
                };
    }
}
