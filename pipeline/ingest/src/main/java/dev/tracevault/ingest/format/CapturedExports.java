package dev.tracevault.ingest.format;

import dev.tracevault.capture.CaptureReader;
import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.DuplicateFilter;
import dev.tracevault.capture.packet.LinkTypes;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.Content;
import dev.tracevault.model.IpAddress;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.DuplicateExports;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportDecoder;
import dev.tracevault.netflow.Sender;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Hands the UDP datagrams of captures to the export decoder, and accounts for the packets that hold none. */
public final class CapturedExports implements PacketConsumer {
    public static final String NONE_FOUND =
            "a capture held no NetFlow, IPFIX or sFlow over UDP; to store the traffic in it, ingest it without --as flows";

    private final ExportDecoder decoder;
    private final CaptureReader captures;
    private final @Nullable DuplicateExports duplicates;
    private Source source = new Source(0, 0);
    private boolean foundExport;

    CapturedExports(Executor workers, int threads, ExportDecoder decoder, boolean keepDuplicates) {
        this.decoder = decoder;
        this.duplicates = keepDuplicates ? null : new DuplicateExports();
        this.captures = new CaptureReader(workers, threads, CaptureReader.DEFAULT_SPLIT_BYTES, this);
    }

    /** A packet's UDP payload, or null if it has none. */
    public static @Nullable Export payloadOf(Packet packet) {
        if (packet.kind != Packet.Kind.IP || packet.protocol != IpProtocol.UDP || !packet.hasTransport) {
            return null;
        }
        return new Export(
                packet.bytes,
                packet.payloadStart,
                packet.payloadStart + packet.payloadCaptured,
                packet.payloadLength,
                new Sender(new IpAddress(packet.ipv6, packet.srcHigh, packet.srcLow), packet.srcPort),
                packet.timeMicros);
    }

    void read(Source next, CaptureFormat format, Content content) {
        source = next;
        foundExport = false;
        // The packets are read from the start of the file under a source of their own, because the old part of a grown
        // file holds its templates.
        Source packets = new Source(next.id(), 0);
        captures.read(packets, format, content, next);
        captures.finish();
        next.end(packets.endOffset(), packets.damage());
        if (!foundExport && next.startOffset() == 0) {
            next.hint(NONE_FOUND);
        }
    }

    @Override
    public void accept(Packet packet) {
        foundExport |= decode(packet, source, decoder, duplicates);
    }

    @Override
    public boolean dropsCopies() {
        return duplicates != null;
    }

    /**
     * Decodes a packet, and returns whether it was a new export. If {@code duplicates} is null, a mirror port's copies
     * are decoded too.
     */
    public static boolean decode(
            Packet packet, Source source, ExportDecoder decoder, @Nullable DuplicateExports duplicates) {
        Export export = payloadOf(packet);
        // Copies of fragments were marked before they could be joined.
        boolean isCopy = packet.kind == Packet.Kind.COPY
                || (export != null && duplicates != null && duplicates.isCopy(export, source));
        if (packet.offset < source.startOffset()) {
            if (export != null && !isCopy) {
                decoder.recall(export);
            }
        } else if (isCopy) {
            source.note(DuplicateFilter.NOTE);
            return export != null;
        } else if (export != null && decoder.decode(export, source)) {
            decoder.compareClocks(export, source);
            return true;
        } else {
            account(packet, source);
        }
        return false;
    }

    @Override
    public CompletableFuture<?> flush() {
        return CompletableFuture.completedFuture(null);
    }

    private static void account(Packet packet, Source source) {
        boolean udp = packet.kind == Packet.Kind.IP && packet.protocol == IpProtocol.UDP;
        if (packet.kind == Packet.Kind.UNKNOWN_LINK) {
            skip(source, "packets of " + LinkTypes.describe(packet.linkType) + ", which is not decoded");
        } else if (packet.kind == Packet.Kind.MALFORMED) {
            skip(source, "packets whose link or IP header is broken or cut short");
        } else if (udp && packet.srcPort == Packet.NONE) {
            skip(source, "UDP packets whose header is cut short, or whose first fragment is missing");
        } else if (udp && packet.hasTransport && packet.payloadCaptured < Math.min(4, packet.payloadLength)) {
            skip(source, "UDP packets that are cut short before their content");
        } else if (!udp || packet.hasTransport) { // The rest are fragments of a datagram that has been counted.
            source.note("packets that are not flow exports");
        }
    }

    private static void skip(Source source, String cause) {
        source.countRecords(1);
        source.skip(cause);
    }
}
