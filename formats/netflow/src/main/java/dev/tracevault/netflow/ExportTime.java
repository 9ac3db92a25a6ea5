package dev.tracevault.netflow;

import org.jspecify.annotations.Nullable;

/**
 * When an export was sent, by its exporter's clock.
 *
 * @param clock tells apart the exporters behind one address, by their protocol and their engine or observation domain
 */
public record ExportTime(long clock, long micros) {
    /** An exporter's clock that is within this of the right time is not corrected. */
    public static final long TOLERANCE_MICROS = 60_000_000;

    /** Returns null for sFlow, which has no clock, for a header whose time is zero, and for other traffic. */
    public static @Nullable ExportTime of(Export export) {
        ExportProtocol protocol = ExportProtocol.claimedBy(export);
        if (protocol == null || export.length() < protocol.headerBytes || !protocol.fits(export)) {
            return null;
        }
        return switch (protocol) {
            case NETFLOW_V5 -> of(export, export.u16(20), export.u32(8));
            case NETFLOW_V9 -> of(export, export.u32(16), export.u32(8));
            case IPFIX -> of(export, export.u32(12), export.u32(4));
            case SFLOW_V5 -> null;
        };
    }

    private static @Nullable ExportTime of(Export export, long domain, long seconds) {
        return seconds == 0 ? null : new ExportTime((long) export.u16(0) << 32 | domain, seconds * 1_000_000);
    }
}
