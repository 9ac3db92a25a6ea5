package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Exports;
import dev.tracevault.testing.Frames;
import dev.tracevault.testing.Recording;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestClocksTest {
    @TempDir
    Path folder;

    @Test
    void theSummaryNamesAnExporterWhoseClockDiffersFromTheCaptures() throws Exception {
        byte[] right = Exports.ipfix(1, Exports.set(2, Exports.template(256, "1:4")), Exports.set(256, Frames.i32(5)));
        Recording recording = new Recording();
        recording.ip(0, Frames.ip("192.0.2.1", "192.0.2.9", 17, Frames.udp(5000, 2055, right)));
        recording.ip(1, Frames.ip("192.0.2.2", "192.0.2.9", 17, Frames.udp(5000, 2055, Exports.later(-7200, right))));
        Path capture = Files.write(folder.resolve("exports.pcap"), recording.pcap());

        assertThat(run("ingest", "--as=flows", capture.toString()).expect(0).err())
                .contains("the clock of exporter 192.0.2.2 is 2 h behind")
                .doesNotContain("192.0.2.1");
        assertThat(run("sql", "SELECT notes FROM sources").expect(0).out()).doesNotContain("192.0.2");
    }

    private Outcome run(String... arguments) {
        return Outcome.of(folder.resolve("vault"), folder.resolve("keystore"), new byte[0], arguments);
    }
}
