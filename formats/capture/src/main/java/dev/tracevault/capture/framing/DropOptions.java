package dev.tracevault.capture.framing;

import dev.tracevault.capture.packet.DropReports;
import dev.tracevault.capture.packet.DropReports.Kind;

/** Finds the counts of dropped packets among the options of the pcapng block at a window's position. */
final class DropOptions {
    private static final int END_OF_OPTIONS = 0;
    private static final int EPB_DROPCOUNT = 4;
    private static final int ISB_IFDROP = 5;
    private static final int ISB_OSDROP = 7;
    private static final int STATISTICS_HEADER_BYTES = 20;
    /** The drop count in an obsolete packet block whose writer did not know it. */
    private static final int UNKNOWN_COUNT = 0xFFFF;

    private DropOptions() {}

    static void readStatistics(Window window, int length, boolean bigEndian, int interfaces, DropReports drops) {
        if (length > STATISTICS_HEADER_BYTES) {
            // Interfaces that the section does not describe count as one, so that their number is bounded.
            int id = (int) Math.min(window.u32(window.position() + 8, bigEndian), interfaces);
            add(
                    drops,
                    Kind.INTERFACE_TOTAL,
                    window,
                    id,
                    find(window, STATISTICS_HEADER_BYTES, length, bigEndian, ISB_IFDROP));
            add(
                    drops,
                    Kind.SYSTEM_TOTAL,
                    window,
                    id,
                    find(window, STATISTICS_HEADER_BYTES, length, bigEndian, ISB_OSDROP));
        }
    }

    static void readEnhancedPacket(Window window, int optionsStart, int length, boolean bigEndian, DropReports drops) {
        long count = find(window, optionsStart, length, bigEndian, EPB_DROPCOUNT);
        add(drops, Kind.SINCE_LAST_PACKET, window, window.i32(window.position() + 8, bigEndian), count);
    }

    static void readObsoletePacket(Window window, boolean bigEndian, DropReports drops) {
        int count = window.u16(window.position() + 10, bigEndian);
        if (count != UNKNOWN_COUNT) {
            add(drops, Kind.SINCE_LAST_PACKET, window, window.u16(window.position() + 8, bigEndian), count);
        }
    }

    /** Writers put all ones, which is negative here, for a count that they do not know. */
    private static void add(DropReports drops, Kind kind, Window window, int interfaceId, long count) {
        if (count > 0) {
            drops.add(kind, window.offset(), interfaceId, count);
        }
    }

    /** The value of a 64-bit option, or 0 without one. */
    private static long find(Window window, int optionsStart, int length, boolean bigEndian, int wanted) {
        int end = window.position() + length - 4;
        for (int at = window.position() + optionsStart; at + 4 + Long.BYTES <= end; ) {
            int code = window.u16(at, bigEndian);
            int size = window.u16(at + 2, bigEndian);
            if (code == END_OF_OPTIONS) {
                break;
            }
            if (code == wanted && size == Long.BYTES) {
                return window.i64(at + 4, bigEndian);
            }
            at += 4 + ((size + 3) & ~3);
        }
        return 0;
    }
}
