package dev.tracevault.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SynFloodTest {
    @Test
    void tsharkSeesOneConnectionForEachPacket(@TempDir Path folder) throws Exception {
        Path capture = folder.resolve("flood.pcap");
        SynFlood.write(capture, 500);
        assertThat(Outside.run(
                        "tshark", "-n", "-r", capture.toString(), "-Y", "tcp.flags == 2", "-Tfields", "-etcp.stream"))
                .hasSize(500)
                .doesNotHaveDuplicates();
    }
}
