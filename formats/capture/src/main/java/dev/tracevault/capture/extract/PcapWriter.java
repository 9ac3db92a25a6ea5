package dev.tracevault.capture.extract;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes classic pcap, whose packets all have one link type. */
public final class PcapWriter implements CaptureWriter {
    public static final int ETHERNET = 1;

    private static final int SNAP_LENGTH = 262_144;
    private static final long MAX_SECONDS = 0xFFFF_FFFFL;

    private final OutputStream out;
    private final int fileLinkType;
    private final int nanosPerTick;
    private final ByteBuffer header = ByteBuffer.allocate(24).order(ByteOrder.LITTLE_ENDIAN);

    public PcapWriter(OutputStream out, int linkType, boolean nanoseconds) throws IOException {
        this.out = out;
        this.fileLinkType = linkType;
        this.nanosPerTick = nanoseconds ? 1 : 1000;
        header.putInt(nanoseconds ? 0xA1B23C4D : 0xA1B2C3D4).putShort((short) 2).putShort((short) 4);
        out.write(header.putLong(0).putInt(SNAP_LENGTH).putInt(linkType).array());
    }

    /**
     * Whether pcap can hold the packet. Its times end in 2106, and readers treat a frame above the snap length as
     * damage.
     */
    static boolean canHold(long timeNanos, int capturedBytes) {
        return timeNanos / 1_000_000_000 <= MAX_SECONDS && capturedBytes <= SNAP_LENGTH;
    }

    @Override
    public void write(int linkType, long timeNanos, long wireBytes, ByteBuffer frame) throws IOException {
        if (linkType != fileLinkType) {
            throw new IOException(
                    "a pcap file of link type " + fileLinkType + " cannot hold a packet of link type " + linkType);
        }
        header.clear().putInt((int) (timeNanos / 1_000_000_000)).putInt((int)
                (timeNanos % 1_000_000_000 / nanosPerTick));
        header.putInt(frame.remaining()).putInt((int) wireBytes);
        out.write(header.array(), 0, header.position());
        out.write(frame.array(), frame.arrayOffset() + frame.position(), frame.remaining());
    }
}
