package dev.tracevault.bench;

import dev.tracevault.capture.CaptureReader;
import dev.tracevault.capture.PacketConsumer;
import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.capture.packet.Packet;
import dev.tracevault.model.ArrayContent;
import dev.tracevault.model.IpProtocol;
import dev.tracevault.model.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Sends the UDP payloads of a capture to a port on loopback, at a steady rate. */
final class DatagramReplay implements PacketConsumer {
    private final DatagramChannel channel;
    private final long nanosPerDatagram;
    private long dueNanos = System.nanoTime();

    private DatagramReplay(DatagramChannel channel, int datagramsPerSecond) {
        this.channel = channel;
        this.nanosPerDatagram = 1_000_000_000L / datagramsPerSecond;
    }

    static void send(Path capture, int port, int datagramsPerSecond) throws IOException {
        byte[] bytes = Files.readAllBytes(capture);
        CaptureFormat format =
                CaptureFormat.of(bytes).orElseThrow(() -> new IOException(capture + " is not a capture"));
        try (DatagramChannel channel = DatagramChannel.open()) {
            channel.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            CaptureReader reader = new CaptureReader(
                    Runnable::run,
                    1,
                    CaptureReader.DEFAULT_SPLIT_BYTES,
                    new DatagramReplay(channel, datagramsPerSecond));
            reader.read(new Source(0, 0), format, new ArrayContent(bytes));
            reader.finish();
        }
    }

    @Override
    public void accept(Packet packet) {
        if (!packet.hasTransport || packet.protocol != IpProtocol.UDP) {
            return;
        }
        // After a pause, catch up by at most a millisecond, since a burst would overflow the receiver.
        dueNanos = Math.max(dueNanos + nanosPerDatagram, System.nanoTime() - 1_000_000);
        LockSupport.parkNanos(dueNanos - System.nanoTime());
        try {
            channel.write(ByteBuffer.wrap(packet.bytes, packet.payloadStart, packet.payloadCaptured));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CompletableFuture<?> flush() {
        return CompletableFuture.completedFuture(null);
    }
}
