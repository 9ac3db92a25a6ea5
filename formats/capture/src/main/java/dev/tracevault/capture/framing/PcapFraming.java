package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;

/**
 * The classic pcap format (draft-ietf-opsawg-pcap).
 *
 * <pre>
 * file:   magic | version | 8 unused bytes | snap length | link type | records
 * record: seconds | fraction | captured length | wire length | frame
 * </pre>
 *
 * @param lengthsInEitherOrder before version 2.4, the wire length could come first
 */
record PcapFraming(
        boolean bigEndian,
        int nanosPerTick,
        int headerBytes,
        int maxCapturedBytes,
        int linkType,
        boolean lengthsInEitherOrder)
        implements Framing {
    private static final int MICROSECONDS = 0xA1B2C3D4;
    private static final int NANOSECONDS = 0xA1B23C4D;
    /** The magic number of a patched libpcap that some routers still use. Its record headers have 8 more bytes. */
    private static final int EXTENDED = 0xA1B2CD34;

    private static final int FILE_HEADER_BYTES = 24;
    private static final int MAJOR_VERSION = 2;
    private static final int MINOR_VERSION = 4;
    /** The other upper bits of the link type give the length of a frame check sequence, which IP's lengths leave out. */
    private static final int RESERVED_LINK_BITS = 0x0BFF_0000;
    /** Writers often exceed the snap length that they declare, but not libpcap's own maximum. */
    private static final int USUAL_MAX_BYTES = 262_144;

    static boolean isMagic(int first) {
        return isMagicInOrder(first) || isMagicInOrder(Integer.reverseBytes(first));
    }

    private static boolean isMagicInOrder(int magic) {
        return magic == MICROSECONDS || magic == NANOSECONDS || magic == EXTENDED;
    }

    /** The framing at the start of a file. */
    record FileHeader() implements Framing {
        @Override
        public Framing readRecord(Window window, PacketBatch batch) throws DamagedRecordException {
            window.require(FILE_HEADER_BYTES);
            int at = window.position();
            boolean bigEndian = isMagicInOrder(window.i32(at, true));
            int magic = window.i32(at, bigEndian);
            long snapLength = window.u32(at + 16, bigEndian);
            int major = window.u16(at + 4, bigEndian);
            int minor = window.u16(at + 6, bigEndian);
            int link = window.i32(at + 20, bigEndian);
            if (major != MAJOR_VERSION) {
                throw DamagedRecordException.unknownVersion("pcap", major, minor);
            }
            if ((link & RESERVED_LINK_BITS) != 0) {
                throw DamagedRecordException.damaged("the header's link type has reserved bits set");
            }
            window.advance(FILE_HEADER_BYTES);
            return new PcapFraming(
                    bigEndian,
                    magic == NANOSECONDS ? 1 : 1000,
                    magic == EXTENDED ? 24 : 16,
                    (int) Math.min(Math.max(snapLength, USUAL_MAX_BYTES), MAX_RECORD_BYTES),
                    link & 0xFFFF,
                    minor < MINOR_VERSION);
        }

        @Override
        public int plausibleLength(Window window, int at) {
            return 0;
        }
    }

    @Override
    public Framing readRecord(Window window, PacketBatch batch) throws DamagedRecordException {
        window.require(headerBytes);
        int at = window.position();
        long seconds = window.u32(at, bigEndian);
        if (isMagic((int) seconds) && hasVersion(window, at)) {
            return new FileHeader(); // Captures joined with cat or zcat.
        }
        long capturedBytes = capturedBytes(window, at);
        long wireBytes = wireBytes(window, at);
        if (capturedBytes > maxCapturedBytes) {
            throw DamagedRecordException.damaged(
                    "a packet claims " + capturedBytes + " bytes, above the limit of " + maxCapturedBytes);
        }
        if (seconds == 0 && capturedBytes == 0 && wireBytes == 0) {
            throw DamagedRecordException.damaged("there are zeros where a packet should start");
        }
        int length = headerBytes + (int) capturedBytes;
        window.require(length);
        Packet packet = window.appendPacket(batch, headerBytes, (int) capturedBytes, wireBytes);
        packet.timeNanos = seconds * 1_000_000_000 + window.u32(at + 4, bigEndian) * nanosPerTick;
        packet.linkType = linkType;
        window.advance(length);
        return this;
    }

    @Override
    public int plausibleLength(Window window, int at) {
        if (at + headerBytes > window.length()) {
            return 0;
        }
        long capturedBytes = capturedBytes(window, at);
        long wireBytes = wireBytes(window, at);
        boolean plausible = capturedBytes > 0
                && capturedBytes <= wireBytes
                && wireBytes <= USUAL_MAX_BYTES
                && window.u32(at + 4, bigEndian) * nanosPerTick < 1_000_000_000;
        return plausible ? headerBytes + (int) capturedBytes : 0;
    }

    /** Tells a header from a packet whose second happens to read as a magic number, as one in January 2011 does. */
    private static boolean hasVersion(Window window, int at) {
        boolean headerBigEndian = isMagicInOrder(window.i32(at, true));
        int minor = window.u16(at + 6, headerBigEndian);
        return window.u16(at + 4, headerBigEndian) == MAJOR_VERSION && minor > 0 && minor <= MINOR_VERSION;
    }

    private long capturedBytes(Window window, int at) {
        long first = window.u32(at + 8, bigEndian);
        return lengthsInEitherOrder ? Math.min(first, window.u32(at + 12, bigEndian)) : first;
    }

    private long wireBytes(Window window, int at) {
        long second = window.u32(at + 12, bigEndian);
        return lengthsInEitherOrder ? Math.max(second, window.u32(at + 8, bigEndian)) : second;
    }
}
