package dev.tracevault.netflow;

import org.jspecify.annotations.Nullable;

/** The protocols that carry flows. Any port may carry any of them, so they are recognised by their headers. */
public enum ExportProtocol {
    NETFLOW_V5(NetflowV5.HEADER_BYTES),
    NETFLOW_V9(20),
    IPFIX(16),
    SFLOW_V5(28);

    static final int SET_HEADER_BYTES = 4;
    static final int FIRST_DATA_SET = 256;

    final int headerBytes;

    ExportProtocol(int headerBytes) {
        this.headerBytes = headerBytes;
    }

    /** Whether a UDP payload has the version and the lengths of an export. Other traffic rarely has both. */
    public static boolean isExport(Export export) {
        ExportProtocol protocol = claimedBy(export);
        return protocol != null && protocol.fits(export);
    }

    static @Nullable ExportProtocol claimedBy(Export export) {
        if (export.length() < 4) {
            return null;
        }
        return switch (export.u16(0)) {
            case 5 -> NETFLOW_V5;
            case 9 -> NETFLOW_V9;
            case 10 -> IPFIX;
            case 0 -> export.u16(2) == 5 ? SFLOW_V5 : null;
            default -> null;
        };
    }

    /** Whether the datagram looks like NetFlow v1 or v7, or sFlow v2 or v4. */
    static boolean isObsolete(Export export) {
        if (export.length() < 24) {
            return false;
        }
        int second = export.u16(2);
        return switch (export.u16(0)) {
            case 0 -> (second == 2 || second == 4) && (export.u32(4) == 1 || export.u32(4) == 2);
            case 1 -> export.sentBytes() == 16 + 48 * second;
            case 7 -> export.sentBytes() == 24 + 52 * second;
            default -> false;
        };
    }

    boolean fits(Export export) {
        if (export.length() < headerBytes) {
            return false;
        }
        return switch (this) {
            case NETFLOW_V5 -> {
                int spare = export.sentBytes() - NetflowV5.lengthOf(export.u16(2));
                yield spare == 0 || (export.u16(2) > 0 && spare > 0 && isZero(export, export.sentBytes() - spare));
            }
            case NETFLOW_V9 -> startsWithSet(export, export.sentBytes(), 0);
            case IPFIX -> export.u16(2) <= export.sentBytes() && startsWithSet(export, export.u16(2), 2);
            case SFLOW_V5 -> export.u32(4) <= 2 && export.u32(4) + export.u32(8) > 0;
        };
    }

    /** Whether every available byte from an offset on is zero, as padding is. */
    static boolean isZero(Export export, int offset) {
        for (int at = export.start() + offset; at < export.end(); at++) {
            if (export.bytes()[at] != 0) {
                return false;
            }
        }
        return true;
    }

    private boolean startsWithSet(Export export, int messageBytes, int templateSetId) {
        if (export.length() < headerBytes + SET_HEADER_BYTES || messageBytes <= headerBytes) {
            return messageBytes == headerBytes;
        }
        int id = export.u16(headerBytes);
        int length = export.u16(headerBytes + 2);
        return (id == templateSetId || id == templateSetId + 1 || id >= FIRST_DATA_SET)
                && length >= SET_HEADER_BYTES
                && length <= messageBytes - headerBytes;
    }
}
