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

/** This process's Java and class path, for the other processes that it starts. */
public final class Installation {
    /** Set when tasks run on machines that have this installation at the same path, so that no jar need be sent. */
    public static final String IS_SHARED = "tracevault.sharedInstallation";

    /** For every JVM that is lent keys: its crash report, core dump or heap dump would hold them, and decrypted values. */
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

    /** The launcher's jars are all in one folder, and become one wildcard. */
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

    /** What Spark and Hadoop need of a JVM. The launcher reads the same file. */
    public static List<String> javaOptions() {
        try (InputStream file = Objects.requireNonNull(Installation.class.getResourceAsStream("java.options"))) {
            return new String(file.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A JVM's options, followed by those that forbid dumps of its memory. The last of two options counts. */
    public static String withoutDumps(String javaOptions) {
        return (javaOptions + " " + NO_DUMPS).strip();
    }

    /** The jars that a task needs, less those whose names start so. */
    public static List<Path> jarsExcept(String... prefixes) {
        List<String> unwanted = new ArrayList<>(List.of("hadoop-client-minicluster", "tracevault-mapreduce", "duckdb"));
        unwanted.addAll(List.of(prefixes));
        return classPathEntries().stream()
                .filter(Files::isRegularFile)
                .filter(jar -> unwanted.stream().noneMatch(String.valueOf(jar.getFileName())::startsWith))
                .toList();
    }
}
