package dev.tracevault.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Made-up records of each log format, from the resource folder {@code logs}. A {@code .log} file has a record on each
 * line, and any other file is one document. A file that is added there is tested on every path, and seeds the fuzzer.
 */
public final class LogSamples {
    private LogSamples() {}

    /** Each sample's text, by its file name. */
    public static synchronized SortedMap<String, String> all() throws IOException {
        URI member = URI.create(requireNonNull(LogSamples.class.getResource("logs/zeek-conn.log"))
                .toString());
        if (!member.getScheme().equals("jar")) {
            return beside(Path.of(member));
        }
        try (FileSystem jar = FileSystems.newFileSystem(member, Map.of())) {
            return beside(jar.provider().getPath(member));
        }
    }

    private static SortedMap<String, String> beside(Path member) throws IOException {
        SortedMap<String, String> samples = new TreeMap<>();
        try (Stream<Path> files = Files.list(requireNonNull(member.getParent()))) {
            for (Path file : files.toList()) {
                samples.put(file.getFileName().toString(), Files.readString(file));
            }
        }
        return samples;
    }
}
