package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.DropReports;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.capture.packet.PacketBatch;
import dev.tracevault.capture.packet.RecordNotes;
import java.util.ArrayList;
import java.util.List;

/**
 * The pcapng format (draft-ietf-opsawg-pcapng). Each section has its own byte order and table of interfaces.
 *
 * <pre>
 * block: type | length | body, padded to 4 bytes | length again
 * </pre>
 */
record PcapngFraming(boolean bigEndian, List<CaptureInterface> interfaces) implements Framing {
    static final PcapngFraming BEFORE_FIRST_SECTION = new PcapngFraming(false, List.of());
    static final int SECTION_HEADER = 0x0A0D0D0A;

    private static final int INTERFACE_DESCRIPTION = 1;
    private static final int OBSOLETE_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int NAME_RESOLUTION = 4;
    private static final int INTERFACE_STATISTICS = 5;
    private static final int ENHANCED_PACKET = 6;
    private static final int DECRYPTION_SECRETS = 10;
    private static final int BYTE_ORDER_MARK = 0x1A2B3C4D;
    private static final int EMPTY_BLOCK_BYTES = 12;
    private static final int PACKET_HEADER_BYTES = 28;
    private static final int MAX_INTERFACES = 16_384;

    static boolean isByteOrderMark(int value) {
        return value == BYTE_ORDER_MARK || value == Integer.reverseBytes(BYTE_ORDER_MARK);
    }

    @Override
    public Framing readRecord(Window window, PacketBatch batch) throws DamagedRecordException {
        window.require(EMPTY_BLOCK_BYTES);
        int type = window.i32(window.position(), bigEndian);
        PcapngFraming next = type == SECTION_HEADER ? newSection(window) : this;
        int length = next.wholeBlock(window, type);
        switch (type) {
            case INTERFACE_DESCRIPTION -> next = withInterface(window, length, batch.notes());
            case ENHANCED_PACKET, OBSOLETE_PACKET -> readPacket(window, type, length, batch);
            case SIMPLE_PACKET -> readSimplePacket(window, length, batch);
            case SECTION_HEADER -> batch.drops().add(DropReports.Kind.NEW_SECTION, window.offset(), 0, 0);
            case INTERFACE_STATISTICS ->
                DropOptions.readStatistics(window, length, bigEndian, interfaces.size(), batch.drops());
            case NAME_RESOLUTION, DECRYPTION_SECRETS -> {}
            default ->
                batch.notes()
                        .add(
                                window.offset(),
                                "pcapng blocks that hold no packet, such as custom blocks and journal entries");
        }
        window.advance(length);
        return next;
    }

    @Override
    public int plausibleLength(Window window, int at) {
        if (at + EMPTY_BLOCK_BYTES > window.length()) {
            return 0;
        }
        int type = window.i32(at, bigEndian);
        int length = window.i32(at + 4, bigEndian);
        boolean plausible = type >= INTERFACE_DESCRIPTION
                && type <= ENHANCED_PACKET
                && length >= minimumLength(type)
                && length % 4 == 0
                && length <= window.length() - at
                && window.i32(at + length - 4, bigEndian) == length;
        return plausible ? length : 0;
    }

    private static PcapngFraming newSection(Window window) throws DamagedRecordException {
        int mark = window.i32(window.position() + 8, true);
        if (!isByteOrderMark(mark)) {
            throw DamagedRecordException.damaged("a section header has no byte-order mark");
        }
        window.require(EMPTY_BLOCK_BYTES + 4);
        boolean bigEndian = mark == BYTE_ORDER_MARK;
        int major = window.u16(window.position() + 12, bigEndian);
        int minor = window.u16(window.position() + 14, bigEndian);
        // Some writers have called the same format 1.2, and the draft has readers take it for 1.0.
        if (major != 1 || (minor != 0 && minor != 2)) {
            throw DamagedRecordException.unknownVersion("pcapng", major, minor);
        }
        return new PcapngFraming(bigEndian, List.of());
    }

    /** Brings the block into memory and returns its length. */
    private int wholeBlock(Window window, int type) throws DamagedRecordException {
        long claimed = window.u32(window.position() + 4, bigEndian);
        if (claimed < minimumLength(type) || claimed > MAX_RECORD_BYTES) {
            throw DamagedRecordException.damaged("a block claims " + claimed + " bytes, outside the range "
                    + minimumLength(type) + " to " + MAX_RECORD_BYTES);
        }
        // Some old writers leave the padding out of the length.
        int length = ((int) claimed + 3) & ~3;
        window.require(length);
        long repeated = window.u32(window.position() + length - 4, bigEndian);
        if (repeated != claimed && repeated != length) {
            throw DamagedRecordException.damaged("a block's two lengths differ");
        }
        return length;
    }

    private static int minimumLength(int type) {
        return switch (type) {
            case SECTION_HEADER -> 28;
            case INTERFACE_DESCRIPTION -> 20;
            case ENHANCED_PACKET, OBSOLETE_PACKET -> PACKET_HEADER_BYTES + 4;
            case SIMPLE_PACKET -> 16;
            default -> EMPTY_BLOCK_BYTES;
        };
    }

    private PcapngFraming withInterface(Window window, int length, RecordNotes notes) throws DamagedRecordException {
        if (interfaces.size() == MAX_INTERFACES) {
            throw new DamagedRecordException(
                    "a section has more than " + MAX_INTERFACES + " interfaces; merge them with mergecap -I any");
        }
        List<CaptureInterface> longer = new ArrayList<>(interfaces);
        longer.add(CaptureInterface.read(window, length, bigEndian, notes));
        return new PcapngFraming(bigEndian, longer);
    }

    private void readPacket(Window window, int type, int length, PacketBatch batch) throws DamagedRecordException {
        int at = window.position();
        CaptureInterface from =
                interfaceAt(type == ENHANCED_PACKET ? window.u32(at + 8, bigEndian) : window.u16(at + 8, bigEndian));
        long capturedBytes = window.u32(at + 20, bigEndian);
        if (capturedBytes > length - minimumLength(type)) {
            throw DamagedRecordException.damaged("a packet claims " + capturedBytes + " bytes in a block of " + length);
        }
        Packet packet =
                window.appendPacket(batch, PACKET_HEADER_BYTES, (int) capturedBytes, window.u32(at + 24, bigEndian));
        packet.timeNanos = from.toNanos(window.u32(at + 12, bigEndian) << 32 | window.u32(at + 16, bigEndian));
        packet.linkType = from.linkType();
        if (type == ENHANCED_PACKET) {
            int optionsStart = PACKET_HEADER_BYTES + (((int) capturedBytes + 3) & ~3);
            DropOptions.readEnhancedPacket(window, optionsStart, length, bigEndian, batch.drops());
        } else {
            DropOptions.readObsoletePacket(window, bigEndian, batch.drops());
        }
    }

    private void readSimplePacket(Window window, int length, PacketBatch batch) throws DamagedRecordException {
        CaptureInterface from = interfaceAt(0);
        long wireBytes = window.u32(window.position() + 8, bigEndian);
        long capturedBytes = Math.min(Math.min(wireBytes, from.snapLength()), length - minimumLength(SIMPLE_PACKET));
        Packet packet = window.appendPacket(batch, 12, (int) capturedBytes, wireBytes);
        packet.timeNanos = Packet.NONE;
        packet.linkType = from.linkType();
    }

    private CaptureInterface interfaceAt(long index) throws DamagedRecordException {
        if (index >= interfaces.size()) {
            throw DamagedRecordException.damaged(
                    "a packet names interface " + index + ", which its section does not describe");
        }
        return interfaces.get((int) index);
    }
}
