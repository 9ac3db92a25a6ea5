package dev.tracevault.capture.packet;

/** Link-layer header types, by their numbers in the pcap LINKTYPE registry. */
public final class LinkTypes {
    static final int BSD_LOOPBACK = 0;
    public static final int ETHERNET = 1;
    public static final int PPP = 9;
    static final int RAW_IP_MOST_SYSTEMS = 12;
    static final int RAW_IP_OPENBSD = 14;
    static final int PPP_HDLC = 50;
    static final int PPPOE = 51;
    public static final int RAW_IP = 101;
    static final int OPENBSD_LOOPBACK = 108;
    static final int LINUX_SLL = 113;
    static final int RAW_IPV4 = 228;
    static final int RAW_IPV6 = 229;
    static final int LINUX_SLL2 = 276;

    private LinkTypes() {}

    /** Names a link type that is not decoded. */
    public static String describe(int linkType) {
        String name =
                switch (linkType) {
                    case 6 -> "Token Ring";
                    case 8 -> "SLIP";
                    case 10 -> "FDDI";
                    case 104 -> "Cisco HDLC";
                    case 105 -> "802.11";
                    case 107 -> "Frame Relay";
                    case 117 -> "pflog";
                    case 119 -> "802.11 Prism";
                    case 127 -> "802.11 radiotap";
                    case 163 -> "802.11 AVS";
                    case 178 -> "Juniper Ethernet";
                    case 187, 201, 251, 254, 256 -> "Bluetooth";
                    case 189, 220, 249 -> "USB";
                    case 192 -> "PPI";
                    case 195, 215, 230 -> "802.15.4";
                    case 197 -> "ERF";
                    case 227 -> "SocketCAN";
                    case 231 -> "D-Bus";
                    case 239 -> "NFLOG";
                    case 252 -> "Wireshark exported PDU";
                    case 253 -> "Netlink";
                    case 258 -> "Apple PKTAP";
                    default -> "";
                };
        return "link type " + linkType + (name.isEmpty() ? "" : " (" + name + ")");
    }
}
