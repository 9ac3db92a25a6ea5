package dev.tracevault.collector.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;

/** Cuts a TCP stream into messages, each either preceded by its length or ended by a line feed or NUL (RFC 6587). */
public final class SyslogFrames extends ByteToMessageDecoder {
    static final int MAX_MESSAGE_BYTES = 256 << 10;

    private static final int MAX_LENGTH_DIGITS = 9;

    /** How much of the waiting message is known to hold no end. */
    private int searched;

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        int start = in.readerIndex();
        int digits = 0;
        while (digits < Math.min(in.readableBytes(), MAX_LENGTH_DIGITS) && isDigit(in.getByte(start + digits))) {
            digits++;
        }
        // A line may start with digits too, such as a date, but only a counted message goes on with " <".
        boolean mayBeCounted = digits > 0 && (digits == in.readableBytes() || in.getByte(start + digits) == ' ');
        if (mayBeCounted && digits + 1 >= in.readableBytes()) {
            return;
        }
        if (mayBeCounted && in.getByte(start + digits + 1) == '<') {
            int length = requireShort(in, Integer.parseInt(in.toString(start, digits, UTF_8)));
            if (in.readableBytes() > digits + length) {
                emit(in.skipBytes(digits + 1), length, out);
            }
            return;
        }
        int end = in.forEachByte(start + searched, in.readableBytes() - searched, value -> value != '\n' && value != 0);
        searched = end < 0 ? requireShort(in, in.readableBytes()) : 0;
        if (end >= 0) {
            emit(in, requireShort(in, end - start), out);
            in.skipBytes(1);
        }
    }

    /** A last line needs no end, but one that was cut short of its stated length is not trusted. */
    @Override
    protected void decodeLast(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (in.isReadable() && searched == 0) {
            in.skipBytes(in.readableBytes());
            throw new TooLongFrameException("a message was cut short");
        }
        emit(in, in.readableBytes(), out);
    }

    private static void emit(ByteBuf in, int length, List<Object> out) {
        if (length > 0) {
            byte[] message = new byte[length];
            in.readBytes(message);
            out.add(message);
        }
    }

    private int requireShort(ByteBuf in, int length) {
        if (length > MAX_MESSAGE_BYTES) {
            in.skipBytes(in.readableBytes());
            searched = 0;
            throw new TooLongFrameException();
        }
        return length;
    }

    private static boolean isDigit(byte value) {
        return value >= '0' && value <= '9';
    }
}
