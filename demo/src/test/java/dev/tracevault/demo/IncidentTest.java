package dev.tracevault.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IncidentTest {
    @Test
    void tsharkFindsAFlowForEachAttemptInTheLog(@TempDir Path folder) throws Exception {
        Incident incident = Incident.writeTo(folder);
        List<String> ports =
                Outside.run("tshark", "-n", "-r", incident.flows().toString(), "-Tfields", "-ecflow.srcport").stream()
                        .flatMap(line -> Stream.of(line.split(",", -1)))
                        .toList();
        assertThat(Files.readAllLines(incident.authLog()))
                .filteredOn(line -> line.endsWith(" ssh2"))
                .hasSize(45)
                .allMatch(line -> ports.contains(line.replaceAll(".* port (\\d+) ssh2", "$1")));
    }
}
