package dev.tracevault.netflow.internal;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;

/** Finds what was lost on the way, from the sequence numbers in exports. Not thread-safe. */
public final class Sequences {
    private static final int MAX_STREAMS = 65_536;

    /** A larger jump is an exporter's restart. */
    private static final int MAX_GAP = 1 << 24;

    private record Stream(Sender sender, ExportProtocol protocol, long domain) {}

    private final Map<Stream, Integer> expected = new LinkedHashMap<>(16, 0.75f, true);

    /**
     * How many are missing before this export: flows for NetFlow v5 and IPFIX, and datagrams for the others. One that
     * comes late stays counted as missing.
     *
     * @param records the data records decoded from it, or -1 if some could not be
     */
    public long missingBefore(Export export, long records) {
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == null || !protocol.fits(export)) {
            return 0;
        }
        return switch (protocol) {
            case NETFLOW_V5 ->
                advance(new Stream(export.sender(), protocol, export.u16(20)), export.u32(16), export.u16(2));
            case NETFLOW_V9 -> advance(new Stream(export.sender(), protocol, export.u32(16)), export.u32(12), 1);
            case IPFIX -> advanceIpfix(export, records);
            case SFLOW_V5 -> advanceSflow(export);
        };
    }

    /** Each observation domain counts its own records (RFC 7011, section 3.1), and a datagram may hold several's. */
    private long advanceIpfix(Export export, long records) {
        int headerBytes = ExportProtocol.IPFIX.headerBytes;
        long count = records;
        long missing = 0;
        for (int at = export.u16(2);
                at + headerBytes <= export.length() && export.u16(at) == 10 && export.u16(at + 2) >= headerBytes;
                at += export.u16(at + 2)) {
            if (export.u32(at + 12) != export.u32(12)) {
                count = -1; // How the records divide among them is not known.
                missing += advance(ipfixStream(export, at), export.u32(at + 8), count);
            }
        }
        return missing + advance(ipfixStream(export, 0), export.u32(8), count);
    }

    private static Stream ipfixStream(Export export, int at) {
        return new Stream(export.sender(), ExportProtocol.IPFIX, export.u32(at + 12));
    }

    /** Each sub-agent of each agent counts its own datagrams, though a relay may send them all. */
    private long advanceSflow(Export export) {
        Xdr header = new Xdr(export.bytes(), export.start() + 4, export.end());
        FlowAddress agent = new FlowAddress();
        header.typedAddress(agent);
        Stream stream = new Stream(export.sender(), ExportProtocol.SFLOW_V5, agent.hash() + header.u32());
        long number = header.u32();
        return header.isOverrun() ? 0 : advance(stream, number, 1);
    }

    private long advance(Stream stream, long number, long count) {
        Integer next = expected.remove(stream);
        int gap = next == null ? 0 : (int) number - next;
        boolean isLate = gap < 0 && gap > -1024 && number > 1;
        if (isLate || count >= 0) {
            expected.put(stream, isLate ? requireNonNull(next) : (int) (number + count));
        }
        if (expected.size() > MAX_STREAMS) {
            expected.remove(expected.keySet().iterator().next());
        }
        return gap > 0 && gap < MAX_GAP ? gap : 0;
    }
}
