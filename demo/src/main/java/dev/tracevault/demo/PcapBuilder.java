package dev.tracevault.demo;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Builds a pcap file. Frames may be added in any order; their times count from the capture's start. */
final class PcapBuilder {
    private static final int PCAP_MAGIC = 0xA1B2C3D4;
    private static final int SNAP_LENGTH = 65535;
    private static final int ETHERNET = 1;

    private record Frame(long micros, ByteBuffer bytes) {}

    private final List<Frame> frames = new ArrayList<>();

    void add(long micros, byte[] frame) {
        frames.add(new Frame(micros, ByteBuffer.wrap(frame)));
    }

    void writePcap(Instant start, OutputStream out) throws IOException {
        frames.sort(Comparator.comparingLong(Frame::micros));
        out.write(new MessageBuilder()
                .u32(PCAP_MAGIC)
                .u16(2)
                .u16(4)
                .u32(0)
                .u32(0)
                .u32(SNAP_LENGTH)
                .u32(ETHERNET)
                .toArray());
        for (Frame frame : frames) {
            int seconds = Math.toIntExact(start.getEpochSecond() + frame.micros() / 1_000_000);
            int length = frame.bytes().capacity();
            out.write(new MessageBuilder()
                    .u32(seconds)
                    .u32((int) (frame.micros() % 1_000_000))
                    .u32(length)
                    .u32(length)
                    .toArray());
            out.write(frame.bytes().array());
        }
    }
}
