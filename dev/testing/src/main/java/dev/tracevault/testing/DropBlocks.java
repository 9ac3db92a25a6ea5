package dev.tracevault.testing;

import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.join;
import static dev.tracevault.testing.Frames.u16;

import java.nio.ByteBuffer;

/** Builds big-endian pcapng blocks that report dropped packets. */
public final class DropBlocks {
    private DropBlocks() {}

    /** The start of a section with two Ethernet interfaces. */
    public static byte[] section() {
        byte[] ethernet = block(1, join("0001 0000 00040000"));
        return join(block(0x0A0D0D0A, join("1a2b3c4d 0001 0000 ffffffffffffffff")), ethernet, ethernet);
    }

    public static byte[] statistics(int interfaceId, long byInterface, long bySystem) {
        return block(
                5,
                join(i32(interfaceId), i64(0), option(4, 9999), option(5, byInterface), option(7, bySystem), i32(0)));
    }

    /** A block with a datagram that was captured {@code second} seconds after {@link Recording#START_MICROS}. */
    public static byte[] packet(int interfaceId, int second, long droppedBefore) {
        byte[] frame = Frames.ethernet(Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(5000, 9, i32(second))));
        return block(
                6,
                join(
                        i32(interfaceId),
                        i64(Recording.START_MICROS + second * 1_000_000L),
                        i32(frame.length),
                        i32(frame.length),
                        frame,
                        new byte[-frame.length & 3],
                        option(4, droppedBefore)));
    }

    private static byte[] option(int code, long value) {
        return join(u16(code), u16(Long.BYTES), i64(value));
    }

    private static byte[] i64(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    private static byte[] block(int type, byte[] body) {
        return join(i32(type), i32(12 + body.length), body, i32(12 + body.length));
    }
}
