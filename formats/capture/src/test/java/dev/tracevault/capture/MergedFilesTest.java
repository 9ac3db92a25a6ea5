package dev.tracevault.capture;

import static dev.tracevault.testing.Frames.i32;
import static dev.tracevault.testing.Frames.ip;
import static dev.tracevault.testing.Frames.udp;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.model.tables.Flows;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Recording;
import dev.tracevault.testing.TcpScript;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that overlap in time give the rows of one merged file. */
class MergedFilesTest {
    private static final String[] PLACE_IN_FILE = {"source_id", "connection_id", "number"};

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void rotatedFilesOfSeveralPortsOnAnySplitsAndThreads(long seed) {
        Random random = new Random(seed);
        List<Recording> ports = RandomTraffic.of(seed, 300).dealt(2 + random.nextInt(4), random);
        List<Recording> files = new ArrayList<>();
        for (Recording port : ports) {
            int cut = 1 + random.nextInt(port.size() - 1);
            files.addAll(List.of(port.slice(0, cut), port.slice(cut, port.size())));
        }
        List<String> expected = Analysis.of(Recording.merged(ports)).allRows(PLACE_IN_FILE);

        for (int splitBytes : List.of(100, 5000, 1 << 20)) {
            Analysis merged = new Analysis()
                    .merged()
                    .splitBytes(splitBytes)
                    .threads(1 + random.nextInt(4))
                    .streamed(random.nextBoolean())
                    .run(inOrder(files));
            assertThat(merged.allRows(PLACE_IN_FILE)).isEqualTo(expected);
        }
    }

    @Test
    void mergecapAgrees(@TempDir Path folder) throws Exception {
        byte[][] files = inOrder(RandomTraffic.of(7, 300).dealt(2, new Random(7)));
        Path merged = folder.resolve("merged");
        Outside.run(
                "mergecap",
                "-w",
                merged.toString(),
                Files.write(folder.resolve("a"), files[0]).toString(),
                Files.write(folder.resolve("b"), files[1]).toString());

        assertThat(new Analysis().merged().splitBytes(4000).run(files).allRows(PLACE_IN_FILE))
                .isEqualTo(new Analysis().run(Files.readAllBytes(merged)).allRows(PLACE_IN_FILE));
    }

    @Test
    void filesThatDoNotOverlapAreReadOnce() {
        Recording traffic = RandomTraffic.of(8, 100).inTimeOrder();
        byte[][] files = inOrder(List.of(traffic.slice(0, 80), traffic.slice(80, traffic.size())));

        assertThat(new Analysis().merged().splitBytes(500).run(files).mostOpenFiles)
                .isZero();
    }

    @Test
    void aStrayTimeDoesNotHoldBackTheRestOfARotatedFile() {
        Recording traffic = new Recording();
        TcpScript script = TcpScript.toPort(traffic, 80).handshake();
        script.client.send("one");
        script.client.send("two");
        traffic.ip(1_000_000_000_000L, ip("192.0.2.8", "192.0.2.9", 17, udp(1, 2, new byte[1])));
        script.client.send("three");
        int cut = traffic.size();
        script.client.send("four");

        Analysis rotated = new Analysis()
                .merged()
                .run(inOrder(List.of(traffic.slice(0, cut), traffic.slice(cut, traffic.size()))));

        assertThat(rotated.allRows(PLACE_IN_FILE))
                .isEqualTo(Analysis.of(traffic).allRows(PLACE_IN_FILE));
    }

    @Test
    void tooManyOverlappingFilesAreMergedInRoundsWithANote() {
        Recording traffic = new Recording();
        for (int index = 0; index < 4000; index++) {
            traffic.ip(index, ip("192.0.2.1", "192.0.2.2", 17, udp(1, 2, i32(index))));
        }
        Analysis merged = new Analysis().merged().splitBytes(200).run(inOrder(traffic.dealt(100, new Random(1))));

        assertThat(merged.mostOpenFiles).isBetween(2, MergeOrder.MAX_OVERLAPPING_FILES);
        assertThat(merged.rows.sum(Flows.TABLE, "packets")).isEqualTo(4000);
        assertThat(merged.sources)
                .filteredOn(source -> source.notes().containsKey(MergeOrder.NOTE))
                .hasSize(1);
    }

    private static byte[][] inOrder(List<Recording> files) {
        return files.stream()
                .map(Recording::pcap)
                .sorted(Comparator.comparingLong(Analysis::firstMicros))
                .toArray(byte[][]::new);
    }
}
