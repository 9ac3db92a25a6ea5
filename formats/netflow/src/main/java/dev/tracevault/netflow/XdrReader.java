package dev.tracevault.netflow;

import dev.tracevault.model.Bytes;

/** Reads sFlow's encoding (RFC 4506). A read past the end gives zeros and marks the reader, so callers check once. */
final class XdrReader {
    final byte[] bytes;

    private final int end;
    private int position;
    private boolean overrun;

    XdrReader(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    boolean isOverrun() {
        return overrun;
    }

    int position() {
        return position;
    }

    int remaining() {
        return end - position;
    }

    long u32() {
        return skip(4) ? Bytes.u32(bytes, position - 4) : 0;
    }

    boolean skip(long count) {
        overrun |= count > remaining();
        position = overrun ? end : position + (int) count;
        return !overrun;
    }

    /**
     * Reads a length and returns a reader of that many bytes. Some agents omit the padding at the end of a datagram.
     */
    XdrReader opaque() {
        long length = u32();
        int start = position;
        if (!skip(length)) {
            return new XdrReader(bytes, end, end);
        }
        skip(Math.min(-length & 3, remaining()));
        return new XdrReader(bytes, start, start + (int) length);
    }

    void address(boolean ipv6, FlowAddress into) {
        int start = position;
        if (skip(ipv6 ? 16 : 4)) {
            into.read(ipv6, bytes, start);
        }
    }

    /** Reads an address that follows its type: 0 for none, 1 for IPv4, 2 for IPv6. */
    void typedAddress(FlowAddress into) {
        long type = u32();
        if (type == 1 || type == 2) {
            address(type == 2, into);
        } else if (type != 0) {
            skip(Long.MAX_VALUE);
        }
    }
}
