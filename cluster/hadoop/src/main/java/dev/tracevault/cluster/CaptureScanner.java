package dev.tracevault.cluster;

import dev.tracevault.capture.framing.Boundary;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.framing.FramingText;
import dev.tracevault.capture.framing.Split;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.cluster.internal.formats.RecordScanner;
import dev.tracevault.cluster.internal.formats.SyncPoint;
import dev.tracevault.model.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads pcap and pcapng. A sync point's state is the capture's framing: its byte order, clocks and interfaces. */
final class CaptureScanner implements RecordScanner<PacketWritable> {
    private final Content content;
    private final Split split = new Split();
    private Boundary next;
    private boolean loaded;

    private CaptureScanner(Content content, Boundary start) {
        this.content = content;
        this.next = start;
    }

    static CaptureScanner open(byte[] head, Content content, SyncPoint from) throws IOException {
        CaptureFormat format =
                CaptureFormat.of(head).orElseThrow(() -> new IOException("it is neither pcap nor pcapng"));
        return new CaptureScanner(
                content,
                from.offset() == 0 ? format.start() : new Boundary(from.offset(), FramingText.parse(from.state())));
    }

    @Override
    public int scan(int bytes) {
        if (loaded) {
            split.loadAfter(split, bytes);
        } else {
            split.load(content, next.offset(), bytes);
            loaded = true;
        }
        split.readFrom(next);
        next = split.next();
        return split.packets().size();
    }

    @Override
    public long copy(int index, PacketWritable into) {
        Packet packet = split.packets().get(index);
        into.set(
                packet.timeNanos,
                packet.linkType,
                packet.wireBytes,
                ByteBuffer.wrap(packet.bytes, packet.frameStart, packet.capturedBytes));
        return packet.offset;
    }

    @Override
    public SyncPoint next() {
        return new SyncPoint(next.offset(), FramingText.of(next.framing()));
    }

    @Override
    public boolean isFinished() {
        return split.isLast();
    }

    @Override
    public @Nullable String damage() {
        return split.damage();
    }
}
