package dev.tracevault.netflow;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The information elements that are read, by their numbers in IANA's IPFIX registry, which NetFlow v9 shares. */
enum Element {
    OCTET_DELTA(1, 8),
    PACKET_DELTA(2, 8),
    OCTET_TOTAL(85, 8),
    PACKET_TOTAL(86, 8),
    POST_OCTET_DELTA(23, 8),
    POST_PACKET_DELTA(24, 8),
    LAYER2_OCTET_DELTA(352, 8),
    POST_OCTET_TOTAL(171, 8),
    POST_PACKET_TOTAL(172, 8),
    LAYER2_OCTET_TOTAL(353, 8),
    INITIATOR_OCTETS(231, 8),
    RESPONDER_OCTETS(232, 8),
    INITIATOR_PACKETS(298, 8),
    RESPONDER_PACKETS(299, 8),
    REVERSE_OCTET_DELTA(Element.REVERSE + 1, 8),
    REVERSE_PACKET_DELTA(Element.REVERSE + 2, 8),
    REVERSE_OCTET_TOTAL(Element.REVERSE + 85, 8),
    REVERSE_PACKET_TOTAL(Element.REVERSE + 86, 8),

    SRC_IPV4(8, 4, 4),
    DST_IPV4(12, 4, 4),
    SRC_IPV6(27, 16, 16),
    DST_IPV6(28, 16, 16),
    NEXT_HOP_IPV4(15, 4, 4),
    NEXT_HOP_IPV6(62, 16, 16),
    BGP_NEXT_HOP_IPV4(18, 4, 4),
    BGP_NEXT_HOP_IPV6(63, 16, 16),
    EXPORTER_IPV4(130, 4, 4),
    EXPORTER_IPV6(131, 16, 16),
    IP_VERSION(60, 8),

    NAT_SRC_IPV4(225, 4, 4),
    NAT_DST_IPV4(226, 4, 4),
    NAT_SRC_IPV6(281, 16, 16),
    NAT_DST_IPV6(282, 16, 16),
    NAT_SRC_PORT(227, 8),
    NAT_DST_PORT(228, 8),
    // What Cisco's ASA sent before there were standard numbers.
    XLATE_SRC_IPV4(40_001, 4, 4),
    XLATE_DST_IPV4(40_002, 4, 4),
    XLATE_SRC_IPV6(40_057, 16, 16),
    XLATE_DST_IPV6(40_058, 16, 16),
    XLATE_SRC_PORT(40_003, 8),
    XLATE_DST_PORT(40_004, 8),

    PROTOCOL(4, 8),
    TCP_FLAGS(6, 8),
    SRC_PORT(7, 8),
    DST_PORT(11, 8),
    UDP_SRC_PORT(180, 8),
    UDP_DST_PORT(181, 8),
    TCP_SRC_PORT(182, 8),
    TCP_DST_PORT(183, 8),
    ICMP_TYPE_CODE(32, 8),
    ICMP_TYPE(176, 8),
    ICMP_CODE(177, 8),
    ICMPV6_TYPE_CODE(139, 8),
    ICMPV6_TYPE(178, 8),
    ICMPV6_CODE(179, 8),

    IN_INTERFACE(10, 8),
    OUT_INTERFACE(14, 8),
    SRC_AS(16, 8),
    DST_AS(17, 8),
    DIRECTION(61, 8),
    VLAN(58, 8),
    IN_VRF(234, 8),

    END_UPTIME(21, 8),
    START_UPTIME(22, 8),
    START_SECONDS(150, 8),
    END_SECONDS(151, 8),
    START_MILLIS(152, 8),
    END_MILLIS(153, 8),
    START_MICROS(154, 8, 8),
    END_MICROS(155, 8, 8),
    START_NANOS(156, 8, 8),
    END_NANOS(157, 8, 8),
    START_DELTA_MICROS(158, 4),
    END_DELTA_MICROS(159, 4),
    SYSTEM_INIT_MILLIS(160, 8),
    DURATION_MILLIS(161, 4),
    DURATION_MICROS(162, 4),
    OBSERVATION_SECONDS(322, 8),
    OBSERVATION_MILLIS(323, 8),
    OBSERVATION_MICROS(324, 8, 8),
    OBSERVATION_NANOS(325, 8, 8),

    SAMPLING_INTERVAL(34, 8),
    SAMPLER_ID(48, 8),
    SAMPLER_RANDOM_INTERVAL(50, 8),
    SELECTOR_ID(302, 8),
    SAMPLING_PACKET_INTERVAL(305, 8),
    SAMPLING_PACKET_SPACE(306, 8),
    SAMPLING_TIME_INTERVAL(307, 8),
    SAMPLING_TIME_SPACE(308, 8),
    SAMPLING_SIZE(309, 8),
    SAMPLING_POPULATION(310, 8),
    SAMPLING_PROBABILITY(311, 4, 8),
    TEMPLATE_ID(145, 8),
    OBSERVATION_DOMAIN(149, 4),

    FLOW_ID(148, 8),
    END_REASON(136, 8),
    FIREWALL_EVENT(233, 8),
    /** What Cisco's ASA sent before there was a standard number. */
    ASA_FIREWALL_EVENT(40_005, 8),

    FRAME_SIZE(312, 4),
    IP_SECTION(313, Template.VARIABLE),
    FRAME_SECTION(315, Template.VARIABLE);

    static final int COUNT = values().length;

    /** Added to an element's number for its counterpart in the other direction (RFC 5103). */
    static final int REVERSE = 1 << 16;

    private static final Map<Integer, Element> BY_ID =
            Stream.of(values()).collect(Collectors.toMap(element -> element.elementId, element -> element));

    private final int elementId;
    private final int minBytes;
    private final int maxBytes;

    /** A number may be sent in fewer bytes than its type has (RFC 7011, section 6.2). */
    Element(int elementId, int maxBytes) {
        this(elementId, 1, maxBytes);
    }

    Element(int elementId, int minBytes, int maxBytes) {
        this.elementId = elementId;
        this.minBytes = minBytes;
        this.maxBytes = maxBytes;
    }

    static @Nullable Element of(int elementId) {
        return BY_ID.get(elementId);
    }

    boolean allows(int length) {
        return length >= minBytes && length <= maxBytes;
    }
}
