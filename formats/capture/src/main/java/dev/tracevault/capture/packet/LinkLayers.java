package dev.tracevault.capture.packet;

/** Steps over the headers that come before IP. */
final class LinkLayers {
    private LinkLayers() {}

    static Layer first(int linkType, FrameCursor cursor) {
        return switch (linkType) {
            case LinkTypes.ETHERNET -> Layer.ETHERNET;
            case LinkTypes.LINUX_SLL -> headerWithEtherType(cursor, 16, 14);
            case LinkTypes.LINUX_SLL2 -> headerWithEtherType(cursor, 20, 0);
            case LinkTypes.BSD_LOOPBACK, LinkTypes.OPENBSD_LOOPBACK -> loopback(cursor);
            case LinkTypes.PPP, LinkTypes.PPP_HDLC -> Layer.PPP;
            case LinkTypes.PPPOE -> Layer.PPPOE;
            case LinkTypes.RAW_IP,
                    LinkTypes.RAW_IP_MOST_SYSTEMS,
                    LinkTypes.RAW_IP_OPENBSD,
                    LinkTypes.RAW_IPV4,
                    LinkTypes.RAW_IPV6 -> Layer.IP;
            default -> Layer.UNKNOWN_LINK;
        };
    }

    static Layer ethernet(FrameCursor cursor) {
        return headerWithEtherType(cursor, 14, 12);
    }

    /** Steps over any VLAN tags and VN-Tags, and names what they carry. */
    static Layer afterEtherType(int first, FrameCursor cursor) {
        int etherType = first;
        for (int length = tagLength(etherType); length > 0; length = tagLength(etherType)) {
            if (!cursor.has(length)) {
                return Layer.BROKEN;
            }
            etherType = cursor.u16(length - 2);
            cursor.skip(length);
        }
        return switch (etherType) {
            case 0x0800, 0x86DD -> Layer.IP;
            case 0x8847, 0x8848 -> Layer.MPLS;
            case 0x8864 -> Layer.PPPOE;
            case 0x880B -> Layer.PPP;
            case 0x6558 -> Layer.ETHERNET;
            default -> Layer.END;
        };
    }

    /** Steps over one MPLS label (RFC 3032). No field says what follows the last label, so the IP version is used. */
    static Layer mpls(FrameCursor cursor) {
        if (!cursor.has(5)) {
            return Layer.BROKEN;
        }
        boolean bottomOfStack = (cursor.u8(2) & 1) != 0;
        cursor.skip(4);
        if (!bottomOfStack) {
            return Layer.MPLS;
        }
        int version = cursor.u8(0) >> 4;
        return version == 4 || version == 6 ? Layer.IP : Layer.END;
    }

    /** Steps over a PPPoE header (RFC 2516). Codes other than 0 are discovery, which carries no PPP. */
    static Layer pppoe(FrameCursor cursor) {
        if (!cursor.has(6)) {
            return Layer.BROKEN;
        }
        int code = cursor.u8(1);
        int length = cursor.u16(4);
        cursor.skip(6);
        cursor.limit(length);
        return code == 0 ? Layer.PPP : Layer.END;
    }

    /**
     * Steps over a PPP header (RFC 1661). The address and control bytes are optional, and an odd first byte is a whole
     * protocol number.
     */
    static Layer ppp(FrameCursor cursor) {
        if (cursor.has(2) && cursor.u16(0) == 0xFF03) {
            cursor.skip(2);
        }
        if (!cursor.has(2)) {
            return Layer.BROKEN;
        }
        boolean compressed = (cursor.u8(0) & 1) != 0;
        int protocol = compressed ? cursor.u8(0) : cursor.u16(0);
        cursor.skip(compressed ? 1 : 2);
        return switch (protocol) {
            case 0x21, 0x57 -> Layer.IP;
            case 0x281, 0x283 -> Layer.MPLS;
            default -> Layer.END;
        };
    }

    /**
     * A loopback header is an address family, in the capturing host's byte order. Each system has its own number for
     * IPv6.
     */
    private static Layer loopback(FrameCursor cursor) {
        if (!cursor.has(4)) {
            return Layer.BROKEN;
        }
        int family = cursor.u8(0) | cursor.u8(3);
        cursor.skip(4);
        return switch (family) {
            case 2, 10, 23, 24, 28, 30 -> Layer.IP;
            default -> Layer.END;
        };
    }

    private static Layer headerWithEtherType(FrameCursor cursor, int length, int etherTypeOffset) {
        if (!cursor.has(length)) {
            return Layer.BROKEN;
        }
        int etherType = cursor.u16(etherTypeOffset);
        cursor.skip(length);
        return afterEtherType(etherType, cursor);
    }

    private static int tagLength(int etherType) {
        return switch (etherType) {
            case 0x8100, 0x88A8, 0x9100 -> 4;
            case 0x8926 -> 6;
            default -> 0;
        };
    }
}
