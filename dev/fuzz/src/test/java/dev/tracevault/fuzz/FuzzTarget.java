package dev.tracevault.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * A parser as Jazzer drives it. As a test, it replays the seeds, and the inputs in {@code dev/fuzz/regressions/NAME}, where
 * the class is {@code NAMETest}.
 */
abstract class FuzzTarget {
    /** Parses the input. It returns if the input is read or refused as it should be, and throws on any fault. */
    abstract void parse(byte[] input) throws Exception;

    /** Small, valid inputs to mutate. */
    abstract List<byte[]> seeds() throws Exception;

    @Test
    void parsesItsSeeds() throws Exception {
        assertThat(seeds()).isNotEmpty().allSatisfy(seed -> assertThatCode(() -> parse(seed))
                .doesNotThrowAnyException());
    }

    @TestFactory
    Stream<DynamicTest> survivesWhatOnceBrokeIt() throws IOException {
        String name = getClass().getSimpleName().replaceFirst("Test$", "");
        Path folder = Path.of(System.getProperty("tracevault.root"), "dev", "fuzz", "regressions", name);
        if (!Files.exists(folder)) {
            return Stream.empty();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList().stream()
                    .map(file -> dynamicTest(file.getFileName().toString(), () -> parse(Files.readAllBytes(file))));
        }
    }
}
