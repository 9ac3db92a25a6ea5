package dev.tracevault.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds installed programs. */
final class Programs {
    private Programs() {}

    /** Searches the PATH and sbin, where Debian puts argus. An absolute path is used as it is. */
    static Optional<Path> find(String name) {
        String folders = System.getenv().getOrDefault("PATH", "") + ":/usr/sbin:/usr/local/sbin";
        return Stream.of(folders.split(":", -1))
                .map(folder -> Path.of(folder).resolve(name).toAbsolutePath())
                .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
                .findFirst();
    }

    static Optional<Path> gnuTime() {
        return find(System.getProperty("os.name").equals("Linux") ? "time" : "gtime");
    }
}
