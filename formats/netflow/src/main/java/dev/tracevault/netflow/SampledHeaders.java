package dev.tracevault.netflow;

/** Decodes the start of a packet, which sFlow and some IPFIX exporters send instead of its fields. */
public interface SampledHeaders {
    /** What the bytes start with. */
    enum Link {
        ETHERNET,
        PPP,
        IP
    }

    /** Sets a flow's addresses and transport. Returns the IP packet's length, or {@link Flow#UNKNOWN} if it finds none. */
    long describe(Link link, byte[] bytes, int start, int length, long frameBytes, Flow flow);
}
