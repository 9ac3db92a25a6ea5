package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.collector.spool.Inbox;
import dev.tracevault.collector.spool.Spool;
import dev.tracevault.collector.spool.SpoolRecord;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import dev.tracevault.vault.Vault;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollectPacketsTest {
    private static final String PACKETS = "SELECT sum(packets) FROM flows";
    private static final int ETHERNET = 1;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"--no-totals, 1", "--keep-duplicates, 2"})
    void aMirroredPacketCountsOnceUnlessDuplicatesAreKept(String option, String packets) throws Exception {
        byte[] frame = Frames.ethernet(Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(5000, 6000, new byte[20])));
        long nanos = System.currentTimeMillis() * 1_000_000;
        Inbox inbox = new Inbox(Long.MAX_VALUE);
        for (long lagNanos : new long[] {0, 5000}) {
            inbox.put(new SpoolRecord.CapturedFrame(
                    nanos + lagNanos, "mirror", ETHERNET, frame.length, ByteBuffer.wrap(frame)));
        }
        Vault vault = Vault.openOrCreate(folder.resolve("vault"), Keystore.at(folder.resolve("keystore")));
        try (Spool spool = new Spool(folder.resolve("vault/_spool"), vault.keys(), warning -> {})) {
            spool.drain(inbox);
        }
        RunningServer collector =
                new RunningServer(folder, "collect", "--flows", "0", option).awaitMessage("listening");
        collector.stop();

        assertThat(collector.sql(PACKETS)).containsExactly(packets);
    }

    @Test
    @Tag("slow")
    void packetsThatTheKernelStillHoldsAreTakenAtAStop() throws Exception {
        Outside.require(Outside.succeeds("dumpcap", "-i", "lo", "-L"), "the right to capture on loopback");
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
                RunningServer collector = new RunningServer(
                                folder, "collect", "--interface", "lo", "--filter", "udp port " + socket.getLocalPort())
                        .awaitMessage("listening")) {
            for (int length = 1; length <= 100; length++) {
                socket.send(new DatagramPacket(new byte[length], length, socket.getLocalSocketAddress()));
            }
            collector.stop();

            assertThat(collector.sql(PACKETS)).containsExactly("100");
        }
    }
}
