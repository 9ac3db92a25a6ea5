package dev.tracevault.collector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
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

    private CollectorHarness collector;

    @BeforeEach
    void makeCollector() {
        collector = new CollectorHarness(folder);
    }

    @AfterEach
    void stopCollector() throws IOException {
        collector.stop();
    }

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 2"})
    void aMirroredPacketCountsOnceUnlessDuplicatesAreKept(boolean keepDuplicates, String packets) throws Exception {
        byte[] frame = Frames.ethernet(Frames.ip("192.0.2.1", "192.0.2.2", 17, Frames.udp(5000, 6000, new byte[20])));
        long nanos = System.currentTimeMillis() * 1_000_000;
        collector.spoolPacket(nanos, ETHERNET, frame);
        collector.spoolPacket(nanos + 5000, ETHERNET, frame);
        collector.keepDuplicates = keepDuplicates;
        collector.startAndStop();

        assertThat(collector.sql(PACKETS)).containsExactly(packets);
    }

    @Test
    @Tag("slow")
    void packetsThatTheKernelStillHoldsAreTakenAtAStop() throws Exception {
        Outside.require(Outside.succeeds("dumpcap", "-i", "lo", "-L"), "the right to capture on loopback");
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            collector.interfaces = List.of("lo");
            collector.captureFilter = "udp port " + socket.getLocalPort();
            collector.start();
            for (int length = 1; length <= 100; length++) {
                socket.send(new DatagramPacket(new byte[length], length, socket.getLocalSocketAddress()));
            }
            collector.stop();

            assertThat(collector.sql(PACKETS)).containsExactly("100");
        }
    }
}
