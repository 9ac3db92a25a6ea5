package dev.tracevault.cli.command;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Unpacks the native libraries beside the installed jars, so that they need not be unpacked on every run. */
public final class NativeLibraries {
    /** Folders in zstd's jar. On any other platform, zstd unpacks its own library on every run. */
    private static final List<String> ZSTD_PLATFORMS = List.of("linux/amd64", "linux/aarch64", "darwin/aarch64");

    private NativeLibraries() {}

    public static void main(String[] arguments) throws IOException {
        unpack(Path.of(arguments[0]));
    }

    /** Points zstd at its unpacked library, if the launcher has said where the jars are. */
    public static void use() {
        String folder = System.getProperty("tracevault.lib");
        String system = System.getProperty("os.name").replace("Linux", "linux").replace("Mac OS X", "darwin");
        if (folder != null) {
            Path library = zstdLibrary(Path.of(folder), system + "/" + System.getProperty("os.arch"));
            if (Files.exists(library)) {
                System.setProperty("ZstdNativePath", library.toString());
            }
        }
    }

    public static void unpack(Path folder) throws IOException {
        // DuckDB looks beside its jar only if the jar has no library for the platform.
        try (FileSystem jar =
                FileSystems.newFileSystem(matching(folder, "duckdb_jdbc-*.jar").get(0))) {
            for (Path library : matching(jar.getPath("/"), "libduckdb_java.so_*")) {
                String name = String.valueOf(library.getFileName());
                if (!name.contains("windows")) {
                    Files.copy(library, folder.resolve(name), REPLACE_EXISTING);
                }
                Files.delete(library);
            }
            // Registering this event starts Java's flight recorder, which takes a fifth of a second. The driver does
            // without.
            Files.deleteIfExists(jar.getPath("org/duckdb/DuckDBMemoryEvent.class"));
        }
        try (FileSystem jar =
                FileSystems.newFileSystem(matching(folder, "zstd-jni-*.jar").get(0))) {
            for (String platform : ZSTD_PLATFORMS) {
                Path library = matching(jar.getPath(platform), "libzstd-jni-*").get(0);
                Files.copy(library, zstdLibrary(folder, platform), REPLACE_EXISTING);
            }
        }
    }

    private static List<Path> matching(Path folder, String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            entries.forEach(found::add);
        }
        return found;
    }

    private static Path zstdLibrary(Path folder, String platform) {
        return folder.resolve("libzstd-jni_".concat(platform.replace('/', '_')));
    }
}
