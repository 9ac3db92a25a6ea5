package dev.tracevault.netflow;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of a flow in nfdump's exports, each with its names in CSV before 1.7.5, in later CSV, and in JSON. */
public enum NfdumpField {
    FIRST("ts", "firstSeen", "first", "t_first"),
    LAST("te", "lastSeen", "last", "t_last"),
    DURATION("td", "duration"),
    RECEIVED("tr", "received"),
    EVENT_TIME("eventTime", "t_event"),
    SRC_ADDRESS("sa", "srcAddr", "src4_addr", "src6_addr"),
    DST_ADDRESS("da", "dstAddr", "dst4_addr", "dst6_addr"),
    SRC_PORT("sp", "srcPort", "src_port"),
    DST_PORT("dp", "dstPort", "dst_port"),
    ICMP_TYPE("icmpType", "icmp_type"),
    ICMP_CODE("icmpCode", "icmp_code"),
    PROTOCOL("pr", "proto"),
    TCP_FLAGS("flg", "flags", "tcp_flags"),
    PACKETS("ipkt", "packets", "inPackets", "in_packets"),
    BYTES("ibyt", "bytes", "inBytes", "in_bytes"),
    REVERSE_PACKETS("opkt", "outPackets", "out_packets"),
    REVERSE_BYTES("obyt", "outBytes", "out_bytes"),
    IN_INTERFACE("in", "input", "input_snmp"),
    OUT_INTERFACE("out", "output", "output_snmp"),
    SRC_AS("sas", "srcAS", "src_as"),
    DST_AS("das", "dstAS", "dst_as"),
    NEXT_HOP("nh", "nextIP", "ip4_next_hop", "ip6_next_hop"),
    BGP_NEXT_HOP("nhb", "bgpNextIP", "bgp4_next_hop", "bgp6_next_hop"),
    NAT_SRC_ADDRESS("srcXIP", "src4_xlt_ip", "src6_xlt_ip"),
    NAT_DST_ADDRESS("dstXIP", "dst4_xlt_ip", "dst6_xlt_ip"),
    NAT_SRC_PORT("srcXPort", "src_xlt_port"),
    NAT_DST_PORT("dstXPort", "dst_xlt_port"),
    EXPORTER("ra", "routerIP", "ip4_router", "ip6_router"),
    DIRECTION("dir", "direction"),
    SAMPLED("sampled"),
    EVENT("event"),
    EVENT_REASON("xEvent", "xevent_id"),
    CONNECTION_ID("connectionID", "connect_id");

    private static final Map<String, NfdumpField> BY_NAME = new HashMap<>();

    static {
        for (NfdumpField field : values()) {
            for (String name : field.names.split(" ", -1)) {
                BY_NAME.put(simplified(name), field);
            }
        }
    }

    private final String names;

    NfdumpField(String... names) {
        this.names = String.join(" ", names);
    }

    /** Returns null for a field that {@code flows} has no column for. */
    public static @Nullable NfdumpField named(String name) {
        return BY_NAME.get(simplified(name));
    }

    private static String simplified(String name) {
        return name.toLowerCase(Locale.ROOT).replace(" ", "").replace("_", "");
    }
}
