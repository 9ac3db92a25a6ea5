package dev.tracevault.netflow;

/** Reads the records in an sFlow flow sample, which all describe the same packet. */
final class SflowRecords {
    private static final int RAW_HEADER = 1;
    private static final int ETHERNET_FIELDS = 2;
    private static final int IPV4_FIELDS = 3;
    private static final int IPV6_FIELDS = 4;
    private static final int ROUTER = 1002;
    private static final int GATEWAY = 1003;

    private final SampledHeaders headers;
    private long frameBytes;
    private long ipBytes;

    SflowRecords(SampledHeaders headers) {
        this.headers = headers;
    }

    /** Returns whether every record was whole. */
    boolean read(XdrReader sample, long count, Flow flow) {
        frameBytes = Flow.UNKNOWN;
        ipBytes = Flow.UNKNOWN;
        boolean whole = true;
        for (long left = count; left > 0 && !sample.isOverrun(); left--) {
            int format = (int) sample.u32();
            XdrReader record = sample.opaque();
            switch (format) {
                case RAW_HEADER -> readHeader(record, flow);
                case ETHERNET_FIELDS -> frameBytes = frameBytes < 0 ? record.u32() : frameBytes;
                case IPV4_FIELDS, IPV6_FIELDS -> readFields(record, format == IPV6_FIELDS, flow);
                case ROUTER -> record.typedAddress(flow.nextHop);
                case GATEWAY -> readGateway(record, flow);
                default -> {}
            }
            whole &= !record.isOverrun();
        }
        flow.setCounters(1, frameBytes < 0 ? ipBytes : frameBytes);
        flow.bytes = ipBytes < 0 ? frameBytes : ipBytes;
        return whole && !sample.isOverrun();
    }

    private void readHeader(XdrReader record, Flow flow) {
        SampledHeaders.Link link =
                switch ((int) record.u32()) {
                    case 1 -> SampledHeaders.Link.ETHERNET;
                    case 7 -> SampledHeaders.Link.PPP;
                    case 11, 12 -> SampledHeaders.Link.IP;
                    default -> null;
                };
        frameBytes = record.u32();
        long strippedBytes = record.u32();
        XdrReader header = record.opaque();
        if (link != null) {
            long found = headers.describe(
                    link, header.bytes, header.position(), header.remaining(), frameBytes - strippedBytes, flow);
            ipBytes = found < 0 ? ipBytes : found;
        }
    }

    /** Reads the decoded IP fields, unless a raw header, which says more, has been read already. */
    private void readFields(XdrReader record, boolean ipv6, Flow flow) {
        if (ipBytes >= 0) {
            return;
        }
        ipBytes = record.u32();
        int protocol = (int) record.u32() & 0xFF;
        record.address(ipv6, flow.src);
        record.address(ipv6, flow.dst);
        flow.setTransport(protocol, (int) record.u32() & 0xFFFF, (int) record.u32() & 0xFFFF, (int) record.u32());
        flow.icmpTypeAndCode = Flow.UNKNOWN; // sFlow has no field for it, and agents differ.
    }

    /** The destination AS is the last in the path, or the router's own if the path is empty. */
    private static void readGateway(XdrReader record, Flow flow) {
        record.typedAddress(flow.nextHop.isSpecified() ? new FlowAddress() : flow.nextHop);
        long dstAs = record.u32();
        long srcAs = record.u32();
        record.skip(4); // The source's peer AS.
        for (long segments = record.u32(); segments > 0 && !record.isOverrun(); segments--) {
            record.skip(4); // The segment's type: set or sequence.
            long length = record.u32();
            if (length > 0) {
                record.skip(4 * (length - 1));
                dstAs = record.u32();
            }
        }
        if (!record.isOverrun()) {
            flow.srcAs = srcAs;
            flow.dstAs = dstAs;
        }
    }
}
