package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Takes the samples that hold some value out of an sFlow datagram, for {@link ExportFilter}. */
final class SflowFilter {
    private static final int AGENT_OFFSET = 8;
    private static final int IPV6_AGENT = 2;

    /** After the agent come its sub-agent, the sequence number, the uptime and the count of samples. */
    private static final int BYTES_AFTER_AGENT = 16;

    /** A sample or a record starts with its format and its length. */
    private static final int TAG_BYTES = 8;

    private static final int FLOW_SAMPLE = 1;
    private static final int COUNTER_SAMPLE = 2;
    private static final int EXPANDED_FLOW_SAMPLE = 3;
    private static final int EXPANDED_COUNTER_SAMPLE = 4;
    private static final int FLOW_SAMPLE_HEADER_BYTES = 32;
    private static final int EXPANDED_FLOW_SAMPLE_HEADER_BYTES = 44;

    private static final int SAMPLED_PACKET = 1;
    private static final int SAMPLED_ETHERNET = 2;
    private static final int SAMPLED_PACKET_HEADER_BYTES = 16;

    private SflowFilter() {}

    /** Returns what is left of the datagram. Nothing is, if its agent is sought. */
    static byte[] without(Export export, ExportFilter.Sought sought) {
        byte[] bytes = export.bytes();
        boolean ipv6 = export.u32(4) == IPV6_AGENT;
        int headerBytes = Math.min(AGENT_OFFSET + (ipv6 ? 16 : 4) + BYTES_AFTER_AGENT, export.length());
        if (sought.isAddressAt(bytes, export.start() + AGENT_OFFSET, ipv6)) {
            return new byte[0];
        }
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        kept.write(bytes, export.start(), headerBytes);
        int count = (int) export.u32(headerBytes - Integer.BYTES);
        int at = export.start() + headerBytes;
        for (int end; (end = endOfTagged(bytes, at, export.end())) > at; at = end) {
            if (sampleHolds(sought, bytes, at, end)) {
                count--;
            } else {
                kept.write(bytes, at, end - at);
            }
        }
        if (!sought.mayBeIn(bytes, at, export.end())) {
            kept.write(bytes, at, export.end() - at);
        }
        byte[] datagram = kept.toByteArray();
        ByteBuffer.wrap(datagram).putInt(headerBytes - Integer.BYTES, count);
        return datagram;
    }

    private static boolean sampleHolds(ExportFilter.Sought sought, byte[] bytes, int from, int to) {
        int body = from + TAG_BYTES;
        return switch (Bytes.i32(bytes, from)) {
            case FLOW_SAMPLE -> anyRecordHolds(sought, bytes, body + FLOW_SAMPLE_HEADER_BYTES, to);
            case EXPANDED_FLOW_SAMPLE -> anyRecordHolds(sought, bytes, body + EXPANDED_FLOW_SAMPLE_HEADER_BYTES, to);
            case COUNTER_SAMPLE, EXPANDED_COUNTER_SAMPLE -> false;
            default -> sought.isInField(bytes, body, to);
        };
    }

    private static boolean anyRecordHolds(ExportFilter.Sought sought, byte[] bytes, int from, int to) {
        int at = Math.min(from, to);
        for (int end; (end = endOfTagged(bytes, at, to)) > at; at = end) {
            int body = at + TAG_BYTES;
            boolean holds =
                    switch (Bytes.i32(bytes, at)) {
                        case SAMPLED_PACKET ->
                            sought.isInField(bytes, Math.min(body + SAMPLED_PACKET_HEADER_BYTES, end), end);
                        case SAMPLED_ETHERNET -> false;
                        default -> hasAddressInWord(sought, bytes, body, end) || sought.isInField(bytes, body, end);
                    };
            if (holds) {
                return true;
            }
        }
        return sought.mayBeIn(bytes, at, to);
    }

    /** XDR starts every field on a multiple of four bytes. */
    private static boolean hasAddressInWord(ExportFilter.Sought sought, byte[] bytes, int from, int to) {
        for (int at = from; at + 4 <= to; at += 4) {
            if (sought.isAddressAt(bytes, at, false) || (at + 16 <= to && sought.isAddressAt(bytes, at, true))) {
                return true;
            }
        }
        return false;
    }

    /** Where the sample or record at {@code from} ends; or {@code from}, if no whole one is there. */
    private static int endOfTagged(byte[] bytes, int from, int to) {
        if (to - from < TAG_BYTES) {
            return from;
        }
        long end = from + TAG_BYTES + ((Bytes.u32(bytes, from + 4) + 3) & ~3L);
        return end <= to ? (int) end : from;
    }
}
