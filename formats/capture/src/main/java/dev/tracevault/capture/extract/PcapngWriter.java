package dev.tracevault.capture.extract;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Writes one pcapng section, with an interface for each link type and times in nanoseconds. */
final class PcapngWriter implements CaptureWriter {
    private static final int SECTION_HEADER = 0x0A0D0D0A;
    private static final int INTERFACE_DESCRIPTION = 1;
    private static final int ENHANCED_PACKET = 6;
    private static final short RESOLUTION_OPTION = 9;

    private final OutputStream out;
    private final List<Integer> linkTypes = new ArrayList<>();

    PcapngWriter(OutputStream out) throws IOException {
        this.out = out;
        end(begin(SECTION_HEADER, 16)
                .putInt(0x1A2B3C4D)
                .putShort((short) 1)
                .putShort((short) 0)
                .putLong(-1));
    }

    @Override
    public void write(int linkType, long timeNanos, long wireBytes, ByteBuffer frame) throws IOException {
        if (!linkTypes.contains(linkType)) {
            linkTypes.add(linkType);
            end(begin(INTERFACE_DESCRIPTION, 20)
                    .putInt(linkType)
                    .putInt(0)
                    .putShort(RESOLUTION_OPTION)
                    .putShort((short) 1)
                    .put((byte) 9));
        }
        end(begin(ENHANCED_PACKET, 20 + frame.remaining())
                .putInt(linkTypes.indexOf(linkType))
                .putInt((int) (timeNanos >>> 32))
                .putInt((int) timeNanos)
                .putInt(frame.remaining())
                .putInt((int) wireBytes)
                .put(frame));
    }

    /** Begins a block. Bytes that the caller does not fill stay zero, as padding and the end of options must be. */
    private static ByteBuffer begin(int type, int bodyBytes) {
        int length = 12 + ((bodyBytes + 3) & ~3);
        return ByteBuffer.allocate(length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(type)
                .putInt(length);
    }

    private void end(ByteBuffer block) throws IOException {
        out.write(block.putInt(block.capacity() - 4, block.capacity()).array(), block.arrayOffset(), block.capacity());
    }
}
