package dev.tracevault.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The vaults, keystores and sealed files that earlier releases wrote, which {@code dev/compatibility} keeps. */
public final class StoredFixtures {
    private StoredFixtures() {}

    /** Tests work on a copy, because even a command that only reads writes pins beside the keystore. */
    public static void copyFormat(int version, Path to) throws IOException {
        Path stored = Outside.projectRoot().resolve("dev/compatibility/format-" + version);
        try (Stream<Path> paths = Files.walk(stored)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(stored.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }
}
