package dev.tracevault.bench;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** A capture in which each packet opens a TCP connection of its own, too quickly for any to time out. */
final class SynFlood {
    private static final int START_SECONDS = 1_767_225_600;
    private static final int PACKETS_PER_SECOND = 100_000;
    private static final int PACKET_BYTES = 40;
    private static final int LINK_TYPE_RAW_IP = 101;
    private static final int FIRST_CLIENT = 0x0A00_0000;
    private static final int SERVER = 0xC000_0250;

    private SynFlood() {}

    static void write(Path file, int connections) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
            ByteBuffer header = ByteBuffer.allocate(24)
                    .putInt(0xA1B2C3D4)
                    .putShort((short) 2)
                    .putShort((short) 4);
            out.write(header.putLong(0).putInt(65535).putInt(LINK_TYPE_RAW_IP).array());
            ByteBuffer record = ByteBuffer.allocate(16 + PACKET_BYTES);
            for (int i = 0; i < connections; i++) {
                record.clear().putInt(START_SECONDS + i / PACKETS_PER_SECOND);
                record.putInt(i % PACKETS_PER_SECOND * (1_000_000 / PACKETS_PER_SECOND));
                record.putInt(PACKET_BYTES).putInt(PACKET_BYTES);
                // IPv4: version and lengths; no fragments; TTL 64, TCP and no checksum; the addresses.
                record.putInt(0x4500_0000 | PACKET_BYTES)
                        .putInt(0)
                        .putInt(0x4006_0000)
                        .putInt(FIRST_CLIENT + i)
                        .putInt(SERVER);
                // TCP: the ports; sequence and acknowledgment; SYN and the window; no checksum.
                record.putShort((short) random.nextInt(1024, 65536)).putShort((short) 443);
                record.putInt(random.nextInt()).putInt(0).putInt(0x5002_FFFF).putInt(0);
                out.write(record.array());
            }
        }
    }
}
