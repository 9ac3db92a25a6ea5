package dev.tracevault.model;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * The IP protocols that the filter {@code --protocol} and the SQL function {@code protocol_name} know by name. The most
 * common come first, because the function tests them in this order.
 */
public enum ProtocolName {
    TCP(6, "TCP"),
    UDP(17, "UDP"),
    ICMP(1, "ICMP"),
    IGMP(2, "IGMP"),
    IPIP(4, "IPIP"),
    IPV6_IN_IP(41, "IPv6-in-IP"),
    GRE(47, "GRE"),
    ESP(50, "ESP"),
    AH(51, "AH"),
    ICMPV6(58, "ICMPv6"),
    EIGRP(88, "EIGRP"),
    OSPF(89, "OSPF"),
    PIM(103, "PIM"),
    VRRP(112, "VRRP"),
    SCTP(132, "SCTP");

    private final int number;
    private final String text;

    ProtocolName(int number, String text) {
        this.number = number;
        this.text = text;
    }

    /** Finds a protocol by its name, in upper or lower case. */
    public static Optional<ProtocolName> parse(String name) {
        return Stream.of(values())
                .filter(protocol -> protocol.text.equalsIgnoreCase(name))
                .findFirst();
    }

    public int number() {
        return number;
    }

    @Override
    public String toString() {
        return text;
    }
}
