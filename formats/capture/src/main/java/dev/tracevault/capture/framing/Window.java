package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.Bytes;
import dev.tracevault.model.Content;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A byte range of a capture in memory. It grows to hold a record that runs past its end. */
public final class Window {
    private static final int SLACK_BYTES = 72 << 10;

    private Content content = new ArrayContent(new byte[0]);
    private byte[] bytes = {};
    private long start;
    private int length;
    private int position;
    private boolean ended;
    private @Nullable IOException failure;

    void load(Content from, long offset, int count) {
        content = from;
        start = offset;
        length = 0;
        position = 0;
        ended = false;
        failure = null;
        fill(count);
    }

    /** Continues from another window's position. It copies the unread bytes, since a stream cannot be read twice. */
    void loadAfter(Window previous, int count) {
        int carried = previous.length - previous.position;
        byte[] previousBytes = previous.bytes;
        reserve(Math.max(carried, count));
        System.arraycopy(previousBytes, previous.position, bytes, 0, carried);
        content = previous.content;
        start = previous.offset();
        length = carried;
        position = 0;
        ended = previous.ended;
        failure = previous.failure;
        fill(count);
    }

    /** Whether the content ends cleanly at the position. */
    boolean atEnd() {
        fill(position + 1);
        return position == length && failure == null;
    }

    /** Makes sure that {@code count} bytes from the position on are in memory. */
    void require(int count) throws DamagedRecordException {
        if (count <= length - position) {
            return;
        }
        fill(position + count);
        if (count <= length - position) {
            return;
        }
        if (failure != null) {
            throw new DamagedRecordException("nothing more can be read (" + failure.getMessage() + ")");
        }
        throw new DamagedRecordException("the file is cut short: the record there needs " + count + " bytes but only "
                + (length - position) + " remain; if it is still being written, ingest it again later to add the rest");
    }

    /** Appends a packet whose record starts at the position, and whose frame follows {@code headerBytes} later. */
    Packet appendPacket(PacketBatch batch, int headerBytes, int capturedBytes, long wireBytes) {
        Packet packet = batch.append();
        packet.offset = offset();
        packet.bytes = bytes;
        packet.bytesOffset = start;
        packet.frameStart = position + headerBytes;
        packet.capturedBytes = capturedBytes;
        packet.wireBytes = wireBytes;
        return packet;
    }

    /** The position as an offset in the file. */
    long offset() {
        return start + position;
    }

    void seek(long offset) {
        position = Math.toIntExact(offset - start);
    }

    int position() {
        return position;
    }

    void advance(int count) {
        position += count;
    }

    int length() {
        return length;
    }

    int u8(int at) {
        return Bytes.u8(bytes, at);
    }

    int u16(int at, boolean bigEndian) {
        return bigEndian ? Bytes.u16(bytes, at) : u8(at + 1) << 8 | u8(at);
    }

    int i32(int at, boolean bigEndian) {
        int value = Bytes.i32(bytes, at);
        return bigEndian ? value : Integer.reverseBytes(value);
    }

    long u32(int at, boolean bigEndian) {
        return Integer.toUnsignedLong(i32(at, bigEndian));
    }

    long i64(int at, boolean bigEndian) {
        long value = Bytes.i64(bytes, at);
        return bigEndian ? value : Long.reverseBytes(value);
    }

    private void fill(int wanted) {
        reserve(wanted);
        try {
            while (length < wanted && !ended) {
                int count = content.read(start + length, bytes, length, wanted - length);
                ended = count < 0;
                length += Math.max(count, 0);
            }
        } catch (IOException e) {
            // The records before the failure are still good; it is reported when one needs more.
            ended = true;
            failure = e;
        }
    }

    private void reserve(int capacity) {
        if (capacity > bytes.length) {
            bytes = Arrays.copyOf(bytes, capacity + SLACK_BYTES);
        }
    }
}
