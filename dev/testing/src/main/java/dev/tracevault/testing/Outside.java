package dev.tracevault.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Programs and files from outside the project. A test that lacks one is skipped and says so; in CI it fails. */
public final class Outside {
    private Outside() {}

    public static Path projectRoot() {
        return Path.of(System.getProperty("tracevault.root"));
    }

    /** A folder of the corpus of real files, such as {@code captures}. */
    public static Path corpus(String folder) {
        Path path = projectRoot().resolveSibling("shared").resolve("corpus").resolve(folder);
        require(Files.isDirectory(path), "the corpus at " + path);
        return path;
    }

    /** Runs a program from the PATH, which must succeed, and returns the lines it printed. */
    public static List<String> run(String program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(program(program).toString()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new AssertionError(command + " exited with status " + process.exitValue());
        }
        return output.lines().toList();
    }

    public static boolean succeeds(String program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(program(program).toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor()
                == 0;
    }

    public static Path program(String name) {
        Optional<Path> found = Stream.of(
                        System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), "the program " + name);
        return found.orElseThrow();
    }

    public static void require(boolean present, String what) {
        if (present) {
            return;
        }
        if (System.getenv("CI") != null) {
            throw new AssertionError("CI needs " + what);
        }
        System.err.println("Skipped: this test needs " + what);
        Assumptions.abort("needs " + what);
    }
}
