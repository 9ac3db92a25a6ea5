package dev.tracevault.cluster.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Describes this process's Java and class path, for the daemons and tasks that it starts. */
public final class Installation {
    /**
     * A setting that is true if all task machines have this installation at the same path, so that no jars need be
     * sent.
     */
    public static final String IS_SHARED = "tracevault.sharedInstallation";

    /**
     * Options for every JVM that is given keys. A crash report, core dump or heap dump would hold the keys and
     * decrypted values.
     */
    private static final String NO_DUMPS = "-XX:+SuppressFatalErrorMessage -XX:-CreateCoredumpOnCrash"
            + " -XX:-DumpReplayDataOnError -XX:-HeapDumpOnOutOfMemoryError -XX:-HeapDumpBeforeFullGC"
            + " -XX:-HeapDumpAfterFullGC";

    private Installation() {}

    public static Path javaHome() {
        return Path.of(System.getProperty("java.home"));
    }

    public static List<Path> classPathEntries() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Path.of(entry).toAbsolutePath().normalize())
                .filter(Files::exists)
                .toList();
    }

    /** Returns the class path's entries, as one wildcard if they are all jars in one folder, as the launcher's are. */
    public static List<String> compactClassPath() {
        List<Path> classPathEntries = classPathEntries();
        Path folder = classPathEntries.get(0).getParent();
        return classPathEntries.size() > 1
                        && classPathEntries.stream()
                                .allMatch(entry ->
                                        Files.isRegularFile(entry) && Objects.equals(entry.getParent(), folder))
                ? List.of(folder + "/*")
                : classPathEntries.stream().map(Path::toString).toList();
    }

    public static String classPath() {
        return String.join(File.pathSeparator, compactClassPath());
    }

    /** The JVM options that Spark and Hadoop need. The launcher reads the same file. */
    public static List<String> javaOptions() {
        try (InputStream file = Objects.requireNonNull(Installation.class.getResourceAsStream("java.options"))) {
            return new String(file.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Appends the options that forbid memory dumps. They go last because the JVM obeys the last of two conflicting
     * options.
     */
    public static String withoutDumps(String javaOptions) {
        return (javaOptions + " " + NO_DUMPS).strip();
    }

    /** The jars that a task needs, except those whose names start with one of the prefixes. */
    public static List<Path> jarsExcept(String... prefixes) {
        List<String> unwanted = new ArrayList<>(List.of("hadoop-client-minicluster", "tracevault-mapreduce", "duckdb"));
        unwanted.addAll(List.of(prefixes));
        return classPathEntries().stream()
                .filter(Files::isRegularFile)
                .filter(jar -> unwanted.stream().noneMatch(String.valueOf(jar.getFileName())::startsWith))
                .toList();
    }
}
