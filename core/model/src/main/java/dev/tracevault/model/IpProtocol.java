package dev.tracevault.model;

import java.util.Locale;

/** IP protocol numbers, from IANA's registry. */
public final class IpProtocol {
    public static final int HOP_BY_HOP = 0;
    public static final int ICMP = 1;
    public static final int IPV4 = 4;
    public static final int TCP = 6;
    public static final int UDP = 17;
    public static final int IPV6 = 41;
    public static final int ROUTING = 43;
    public static final int FRAGMENT = 44;
    public static final int GRE = 47;
    public static final int AUTHENTICATION = 51;
    public static final int ICMPV6 = 58;
    public static final int NO_NEXT_HEADER = 59;
    public static final int DESTINATION_OPTIONS = 60;
    public static final int SCTP = 132;

    private IpProtocol() {}

    /** The number of a protocol that a log names, in any case, or gives as a number; -1 for any other text. */
    public static int named(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "tcp" -> TCP;
            case "udp" -> UDP;
            case "icmp" -> ICMP;
            case "igmp" -> 2;
            case "ipip", "ip-in-ip", "ipencap" -> IPV4;
            case "ipv6" -> IPV6;
            case "gre" -> GRE;
            case "esp" -> 50;
            case "ah" -> AUTHENTICATION;
            case "icmpv6", "icmp6", "ipv6-icmp" -> ICMPV6;
            case "ospf" -> 89;
            case "pim" -> 103;
            case "vrrp", "carp" -> 112;
            case "sctp" -> SCTP;
            case "udplite" -> 136;
            default -> name.matches("[0-9]{1,3}") && Integer.parseInt(name) <= 255 ? Integer.parseInt(name) : -1;
        };
    }

    public static boolean hasPorts(int protocol) {
        return protocol == TCP || protocol == UDP || protocol == SCTP;
    }

    public static boolean isIcmp(int protocol) {
        return protocol == ICMP || protocol == ICMPV6;
    }
}
