package dev.tracevault.collector.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.IpAddress;
import dev.tracevault.model.TracevaultException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Something that arrived, as the spool keeps it.
 *
 * @param from the sender, if it came over the network
 * @param name an interface, or a file that is followed
 * @param number a UDP port, a link type, or the offset in a followed file
 * @param extra a packet's length on the wire, or what identifies a followed file
 */
public record Received(
        Kind kind, long nanos, @Nullable IpAddress from, String name, long number, long extra, ByteBuffer bytes) {
    /** The most that {@code bytes} may hold. */
    public static final int MAX_BYTES = 1 << 20;

    private static final int MAX_FIXED_BYTES = 48;

    /** The letters are stored. */
    public enum Kind {
        EXPORT('E'),
        SYSLOG('S'),
        PACKET('P'),
        LINES('L'),

        // Only in saved state.
        EXPORTER_STATE('X'),
        /** An export that only restores templates and rates, as release 0.1.0 saved them. */
        OLD_EXPORT('T'),
        PENDING_ROW('R'),
        CLOCK('C'),
        /** A message that waits until the {@link #CLOCK} before it is known. */
        HELD('H'),
        FOLLOWED_YEAR('Y'),
        OLD_LINE('O');

        private static final List<Kind> ALL = List.of(values());

        private final byte letter;

        Kind(char letter) {
            this.letter = (byte) letter;
        }

        private static Kind of(byte letter) {
            for (Kind kind : ALL) {
                if (kind.letter == letter) {
                    return kind;
                }
            }
            throw new TracevaultException("the spool was written by a newer tracevault");
        }
    }

    public static Received now(Kind kind, @Nullable IpAddress from, long number, ByteBuffer bytes) {
        return new Received(kind, System.currentTimeMillis() * 1_000_000, from, "", number, 0, bytes);
    }

    /** The records' bytes are views of the block. */
    public static void readAll(byte[] block, Consumer<Received> action) {
        for (ByteBuffer in = ByteBuffer.wrap(block); in.hasRemaining(); ) {
            Kind kind = Kind.of(in.get());
            long nanos = in.getLong();
            IpAddress from =
                    switch (in.get()) {
                        case 4 -> new IpAddress(false, 0, Integer.toUnsignedLong(in.getInt()));
                        case 6 -> new IpAddress(true, in.getLong(), in.getLong());
                        default -> null;
                    };
            ByteBuffer name = take(in, in.getChar());
            action.accept(new Received(
                    kind,
                    nanos,
                    from,
                    name.hasRemaining() ? UTF_8.decode(name).toString() : "",
                    in.getLong(),
                    in.getLong(),
                    take(in, in.getInt())));
        }
    }

    public long micros() {
        return nanos / 1000;
    }

    /** Where its bytes start in their array. */
    public int start() {
        return bytes.arrayOffset() + bytes.position();
    }

    public byte[] array() {
        return arrayOf(bytes);
    }

    public String text() {
        return new String(array(), start(), bytes.remaining(), UTF_8);
    }

    public Received as(Kind other, ByteBuffer otherBytes) {
        return new Received(other, nanos, from, name, number, extra, otherBytes);
    }

    int maxStoredBytes() {
        return MAX_FIXED_BYTES + 3 * name.length() + bytes.remaining();
    }

    void writeTo(ByteBuffer out) {
        out.put(kind.letter).putLong(nanos);
        if (from == null) {
            out.put((byte) 0);
        } else {
            out.put((byte) (from.ipv6() ? 6 : 4)).put(from.toBytes());
        }
        byte[] nameBytes = name.getBytes(UTF_8);
        out.putChar((char) nameBytes.length).put(nameBytes).putLong(number).putLong(extra);
        out.putInt(bytes.remaining()).put(bytes.duplicate());
    }

    @SuppressWarnings("ByteBufferBackingArray") // Callers add start().
    private static byte[] arrayOf(ByteBuffer buffer) {
        return buffer.array();
    }

    private static ByteBuffer take(ByteBuffer in, int length) {
        in.position(in.position() + length);
        return in.slice(in.position() - length, length);
    }
}
