package dev.tracevault.testing;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Frames with their times, to be saved as a capture file. */
public final class Recording {
    /** The first instant of 2026. */
    public static final long START_MICROS = 1_767_225_600_000_000L;

    private record Frame(long micros, ByteBuffer bytes) {}

    private final List<Frame> frames = new ArrayList<>();
    private int linkType = 1;
    private int snapLength = 262_144;

    /** Adds a frame at some microseconds after {@link #START_MICROS}. */
    public Recording frame(long micros, byte[] frame) {
        frames.add(new Frame(START_MICROS + micros, ByteBuffer.wrap(frame)));
        return this;
    }

    public Recording ip(long micros, byte[] packet) {
        return frame(micros, Frames.ethernet(packet));
    }

    public Recording linkType(int type) {
        linkType = type;
        return this;
    }

    public Recording snapLength(int length) {
        snapLength = length;
        return this;
    }

    public int size() {
        return frames.size();
    }

    public Recording slice(int from, int to) {
        Recording slice = new Recording().linkType(linkType).snapLength(snapLength);
        slice.frames.addAll(frames.subList(from, to));
        return slice;
    }

    /**
     * The frames as a mirror port delivers them: each frame is followed by one copy from each of {@code copiers}, at
     * intervals of {@code lagMicros}.
     */
    public Recording mirrored(long lagMicros, List<UnaryOperator<byte[]>> copiers) {
        Recording mirror = slice(0, size());
        for (int copy = 0; copy < copiers.size(); copy++) {
            for (Frame frame : frames) {
                byte[] bytes = copiers.get(copy).apply(frame.bytes().array().clone());
                mirror.frames.add(new Frame(frame.micros() + (copy + 1) * lagMicros, ByteBuffer.wrap(bytes)));
            }
        }
        return mirror.inTimeOrder();
    }

    public Recording inTimeOrder() {
        Recording sorted = slice(0, size());
        sorted.frames.sort(Comparator.comparingLong(Frame::micros));
        return sorted;
    }

    /**
     * Distributes the frames at random over several recordings, as the ports of a network tap would. The frames stay in
     * time order, and no two have the same time.
     */
    public List<Recording> dealt(int hands, Random random) {
        List<Recording> dealt = Stream.generate(() -> slice(0, 0)).limit(hands).toList();
        long micros = 0;
        for (Frame frame : inTimeOrder().frames) {
            micros = Math.max(micros + 1, frame.micros());
            dealt.get(random.nextInt(hands)).frames.add(new Frame(micros, frame.bytes()));
        }
        return dealt;
    }

    /** The frames of several recordings, in time order. */
    public static Recording merged(List<Recording> parts) {
        Recording all = new Recording();
        parts.forEach(part -> all.frames.addAll(part.frames));
        return all.inTimeOrder();
    }

    public byte[] pcap() {
        return pcap(ByteOrder.LITTLE_ENDIAN, false);
    }

    public byte[] pcap(ByteOrder order, boolean nanoseconds) {
        ByteBuffer out = buffer(order);
        out.putInt(nanoseconds ? 0xA1B23C4D : 0xA1B2C3D4)
                .putShort((short) 2)
                .putShort((short) 4)
                .putLong(0)
                .putInt(snapLength)
                .putInt(linkType);
        for (Frame frame : frames) {
            int captured = Math.min(frame.bytes().limit(), snapLength);
            out.putInt((int) (frame.micros() / 1_000_000))
                    .putInt((int) (frame.micros() % 1_000_000) * (nanoseconds ? 1000 : 1));
            out.putInt(captured).putInt(frame.bytes().limit()).put(frame.bytes().slice(0, captured));
        }
        return written(out);
    }

    /**
     * One pcapng section with one interface, whose timestamps have a resolution of 10^-{@code digits} seconds; {@code
     * digits} is 6 or more.
     */
    public byte[] pcapng(ByteOrder order, int digits) {
        ByteBuffer out = buffer(order);
        out.putInt(0x0A0D0D0A)
                .putInt(28)
                .putInt(0x1A2B3C4D)
                .putShort((short) 1)
                .putShort((short) 0)
                .putLong(-1)
                .putInt(28);
        out.putInt(1).putInt(28).putShort((short) linkType).putShort((short) 0).putInt(snapLength);
        out.putShort((short) 9)
                .putShort((short) 1)
                .put(new byte[] {(byte) digits, 0, 0, 0})
                .putInt(28);
        for (Frame frame : frames) {
            int captured = Math.min(frame.bytes().limit(), snapLength);
            int padding = -captured & 3;
            long ticks = frame.micros() * (long) Math.pow(10, digits - 6);
            out.putInt(6)
                    .putInt(32 + captured + padding)
                    .putInt(0)
                    .putInt((int) (ticks >>> 32))
                    .putInt((int) ticks);
            out.putInt(captured).putInt(frame.bytes().limit()).put(frame.bytes().slice(0, captured));
            out.put(new byte[padding]).putInt(32 + captured + padding);
        }
        return written(out);
    }

    private static byte[] written(ByteBuffer out) {
        byte[] bytes = new byte[out.position()];
        out.get(0, bytes);
        return bytes;
    }

    private ByteBuffer buffer(ByteOrder order) {
        return ByteBuffer.allocate(56
                        + frames.stream()
                                .mapToInt(frame -> 36 + frame.bytes().limit())
                                .sum())
                .order(order);
    }
}
