package dev.tracevault.ingest.format;

import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportProtocol;
import java.util.concurrent.CompletableFuture;

/** Passes packets on, and tells the user if a capture that is read as traffic holds flow exports. */
public final class ExportSpotter implements PacketConsumer {
    /** Looking at every payload would slow the one thread that all packets pass through. */
    private static final int PACKETS_PER_SOURCE = 10_000;

    private final PacketConsumer next;

    ExportSpotter(PacketConsumer next) {
        this.next = next;
    }

    @Override
    public void accept(Packet packet) {
        spot(packet);
        next.accept(packet);
    }

    @Override
    public boolean dropsCopies() {
        return next.dropsCopies();
    }

    public static void spot(Packet packet) {
        if (packet.number <= PACKETS_PER_SOURCE) {
            Export export = CapturedExports.payloadOf(packet);
            if (export != null && ExportProtocol.isExport(export)) {
                packet.source.hint(
                        "a capture holds NetFlow, IPFIX or sFlow datagrams, which were stored as plain traffic; to store the flows that they report, ingest it with --as flows");
            }
        }
    }

    @Override
    public CompletableFuture<?> flush() {
        return next.flush();
    }
}
