package dev.tracevault.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;

/** What the folder {@code compatibility} records of earlier releases. */
public final class Compatibility {
    private static final Path FOLDER = Outside.projectRoot().resolve("dev/compatibility");

    private Compatibility() {}

    /** Copies, since even a reader writes beside the keystore. */
    public static void copyFormat(int version, Path to) throws IOException {
        Path stored = FOLDER.resolve("format-" + version);
        try (Stream<Path> paths = Files.walk(stored)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(stored.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    public static List<String> recorded(String surface) throws IOException {
        return Files.readAllLines(FOLDER.resolve(surface + ".txt"));
    }

    /** Fails if a recorded line is gone, and also if a new one has not been recorded. */
    public static void requireAsRecorded(String surface, Collection<String> present) throws IOException {
        List<String> recorded = recorded(surface);
        requireNone(recorded.stream().filter(line -> !present.contains(line)), "Users rely on these, which are gone");
        requireNone(
                present.stream().filter(line -> !recorded.contains(line)),
                "If these are to be kept in every later release, add them to dev/compatibility/" + surface + ".txt");
    }

    private static void requireNone(Stream<String> lines, String problem) {
        List<String> found = lines.sorted().toList();
        Assertions.assertTrue(found.isEmpty(), () -> problem + ":\n" + String.join("\n", found));
    }
}
