package dev.tracevault.collector.erasure.match;

import dev.tracevault.capture.packet.Packet;
import dev.tracevault.ingest.format.CapturedExports;
import dev.tracevault.model.Bytes;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportFilter;
import dev.tracevault.netflow.ExportProtocol;
import dev.tracevault.netflow.SavedState;
import java.util.Optional;

/** Searches packets and flow exports, in the order they arrived, so that it knows their templates. Not thread-safe. */
public final class PacketSearch {
    private final Identifier identifier;
    private final ExportFilter exports;

    /** What the export that is being filtered has held so far. */
    private Presence inExport = Presence.ABSENT;

    public PacketSearch(Identifier identifier) {
        this.identifier = identifier;
        this.exports = new ExportFilter(new ExportFilter.Sought() {
            @Override
            public boolean isAddressAt(byte[] bytes, int at, boolean ipv6) {
                boolean isSought = ipv6
                        ? identifier.isAddress(true, Bytes.i64(bytes, at), Bytes.i64(bytes, at + 8))
                        : identifier.isAddress(false, 0, Bytes.u32(bytes, at));
                return note(isSought ? Presence.CERTAIN : Presence.ABSENT);
            }

            @Override
            public boolean isInField(byte[] bytes, int from, int to) {
                return note(identifier.presenceIn(bytes, from, to));
            }

            @Override
            public boolean mayBeIn(byte[] bytes, int from, int to) {
                return note(identifier.mayBeInRecords(bytes, from, to) ? Presence.POSSIBLE : Presence.ABSENT);
            }
        });
    }

    /** Searches a packet that has been decoded. */
    public Presence in(Packet packet) {
        boolean isIp = packet.kind == Packet.Kind.IP || packet.kind == Packet.Kind.FRAGMENT;
        if (isIp
                && (identifier.isAddress(packet.ipv6, packet.srcHigh, packet.srcLow)
                        || identifier.isAddress(packet.ipv6, packet.dstHigh, packet.dstLow))) {
            return Presence.CERTAIN;
        }
        byte[] bytes = packet.bytes;
        // Of the records of a fragmented datagram, the first has the joined payload and the others have no bytes.
        int frameEnd = Math.min(packet.frameStart + packet.capturedBytes, bytes.length);
        int payloadEnd = packet.payloadStart + packet.payloadCaptured;
        if (packet.kind != Packet.Kind.IP || !packet.hasTransport) {
            return identifier.presenceIn(bytes, packet.frameStart, frameEnd);
        }
        // The payload is searched by itself, so that a header's last byte does not join the payload's first word.
        Export export = CapturedExports.payloadOf(packet);
        Presence inPayload = export != null && ExportProtocol.isExport(export)
                ? in(export)
                : identifier.presenceIn(bytes, packet.payloadStart, payloadEnd);
        // A tunnel's outer addresses are in the headers. Their other fields would only give matches by chance.
        boolean isInHeaders = identifier.presenceIn(bytes, packet.frameStart, packet.payloadStart) == Presence.CERTAIN;
        return isInHeaders ? Presence.CERTAIN : inPayload;
    }

    public Presence in(Export export) {
        inExport = Presence.ABSENT;
        return exports.without(export).isPresent() ? inExport : Presence.ABSENT;
    }

    /** See {@link ExportFilter#without}. */
    public Optional<byte[]> without(Export export) {
        return exports.without(export);
    }

    /** Learns the templates in a decoder's saved state. */
    public void restore(SavedState saved) {
        exports.restore(saved);
    }

    private boolean note(Presence presence) {
        inExport = inExport.or(presence);
        return presence != Presence.ABSENT;
    }
}
