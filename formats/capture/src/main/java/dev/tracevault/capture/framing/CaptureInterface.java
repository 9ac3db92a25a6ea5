package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.RecordNotes;
import java.util.stream.LongStream;

/** A pcapng interface. Its clock ticks every 10^-{@code resolution} s, or every 2^-n s if the top bit is set. */
record CaptureInterface(int linkType, long snapLength, int resolution, long offsetSeconds) {
    private static final int END_OF_OPTIONS = 0;
    private static final int RESOLUTION_OPTION = 9;
    private static final int OFFSET_OPTION = 14;
    private static final int BINARY = 0x80;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long MAX_SECONDS = Long.MAX_VALUE / NANOS_PER_SECOND - 1;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    /** Reads the interface description block at the window's position. */
    static CaptureInterface read(Window window, int length, boolean bigEndian, RecordNotes notes) {
        int block = window.position();
        int end = block + length - 4;
        int resolution = 6;
        long offsetSeconds = 0;
        boolean malformed = false;
        for (int at = block + 16; at + 4 <= end; ) {
            int code = window.u16(at, bigEndian);
            int size = window.u16(at + 2, bigEndian);
            if (code == END_OF_OPTIONS) {
                break;
            }
            if (at + 4 + size > end) {
                malformed = true;
            } else if (code == RESOLUTION_OPTION && size == 1) {
                resolution = window.u8(at + 4);
            } else if (code == OFFSET_OPTION && size == 8) {
                offsetSeconds = window.i64(at + 4, bigEndian);
            } else {
                malformed |= code == RESOLUTION_OPTION || code == OFFSET_OPTION;
            }
            at += 4 + ((size + 3) & ~3);
        }
        if (malformed) {
            notes.add(window.offset(), "pcapng interfaces with a malformed option, whose packets' times may be wrong");
        }
        long snapLength = window.u32(block + 12, bigEndian);
        return new CaptureInterface(
                window.u16(block + 8, bigEndian),
                snapLength == 0 ? Long.MAX_VALUE : snapLength,
                resolution,
                offsetSeconds);
    }

    /** Returns {@link Packet#NONE} for a time outside 1970 to 2262, which 64 bits of nanoseconds cannot hold. */
    long toNanos(long ticks) {
        int exponent = resolution & ~BINARY;
        long seconds;
        long nanos;
        if ((resolution & BINARY) != 0 && exponent < Long.SIZE) {
            seconds = ticks >>> exponent;
            long fractionOf2To63 = (ticks << (63 - exponent)) & Long.MAX_VALUE;
            nanos = Math.multiplyHigh(fractionOf2To63, 2 * NANOS_PER_SECOND);
        } else if (resolution < POWERS_OF_TEN.length) {
            seconds = Long.divideUnsigned(ticks, POWERS_OF_TEN[exponent]);
            long fraction = ticks - seconds * POWERS_OF_TEN[exponent];
            nanos = exponent <= 9 ? fraction * POWERS_OF_TEN[9 - exponent] : fraction / POWERS_OF_TEN[exponent - 9];
        } else {
            return Packet.NONE;
        }
        long shifted = seconds + offsetSeconds;
        return seconds < 0 || shifted < 0 || shifted > MAX_SECONDS ? Packet.NONE : shifted * NANOS_PER_SECOND + nanos;
    }
}
