package dev.tracevault.testing;

import dev.tracevault.model.IpAddress;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** Builds frames from the inside out. Checksums are left zero, as nothing under test reads them. */
public final class Frames {
    public static final int FIN = 1;
    public static final int SYN = 2;
    public static final int RST = 4;
    public static final int ACK = 16;

    private Frames() {}

    /** Joins byte arrays, and strings of hexadecimal digits that may have spaces. */
    public static byte[] join(Object... parts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (Object part : parts) {
            out.writeBytes(
                    part instanceof String digits ? HexFormat.of().parseHex(digits.replace(" ", "")) : (byte[]) part);
        }
        return out.toByteArray();
    }

    public static byte[] u16(int value) {
        return new byte[] {(byte) (value >> 8), (byte) value};
    }

    public static byte[] i32(int value) {
        return ByteBuffer.allocate(4).putInt(value).array();
    }

    public static byte[] address(String text) {
        IpAddress address = IpAddress.parse(text).orElseThrow();
        return address.ipv6()
                ? ByteBuffer.allocate(16)
                        .putLong(address.high())
                        .putLong(address.low())
                        .array()
                : i32((int) address.low());
    }

    public static byte[] ethernet(byte[] ip) {
        return join(new byte[12], (ip[0] >> 4) == 4 ? "0800" : "86dd", ip);
    }

    /** An IPv4 or IPv6 packet, depending on the addresses. */
    public static byte[] ip(String src, String dst, int protocol, byte[] payload) {
        if (src.contains(":")) {
            return join(
                    "60000000", u16(payload.length), u16((protocol << 8) | 64), address(src), address(dst), payload);
        }
        return join(
                "4500",
                u16(20 + payload.length),
                "00000000",
                u16((64 << 8) | protocol),
                "0000",
                address(src),
                address(dst),
                payload);
    }

    /** The fragment of an IP payload that holds its bytes {@code from} up to {@code to}. */
    public static byte[] fragment(String src, String dst, int protocol, int id, byte[] payload, int from, int to) {
        byte[] piece = Arrays.copyOfRange(payload, from, to);
        int more = to < payload.length ? 1 : 0;
        if (src.contains(":")) {
            return ip(src, dst, 44, join(u16(protocol << 8), u16(from | more), i32(id), piece));
        }
        return ByteBuffer.wrap(ip(src, dst, protocol, piece))
                .putShort(4, (short) id)
                .putShort(6, (short) ((more << 13) | (from / 8)))
                .array();
    }

    public static byte[] udp(int srcPort, int dstPort, byte[] payload) {
        return join(u16(srcPort), u16(dstPort), u16(8 + payload.length), "0000", payload);
    }

    public static byte[] tcp(int srcPort, int dstPort, int sequence, int acknowledgement, int flags, byte[] payload) {
        return join(
                u16(srcPort),
                u16(dstPort),
                i32(sequence),
                i32(acknowledgement),
                u16(0x5000 | flags),
                "ffff 0000 0000",
                payload);
    }
}
