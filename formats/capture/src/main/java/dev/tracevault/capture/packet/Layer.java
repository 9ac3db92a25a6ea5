package dev.tracevault.capture.packet;

/** What comes next in a frame. */
enum Layer {
    ETHERNET,
    MPLS,
    PPPOE,
    PPP,
    /** IPv4 or IPv6, as its first four bits say. */
    IP,
    /** Extension headers, if any, and then {@link #TRANSPORT}. */
    IP_PAYLOAD,
    TRANSPORT,
    UNKNOWN_LINK,
    /** A header that is cut short or contradicts itself. */
    BROKEN,
    END
}
