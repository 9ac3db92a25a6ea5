package dev.tracevault.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server on loopback that lives as long as this JVM, with a scratch folder of its own. */
public final class ServerProcess {
    private static final Duration STARTUP_LIMIT = Duration.ofMinutes(2);

    private ServerProcess() {}

    /** A new folder in the module's {@code target}, where a failed run's logs can be read. */
    public static Path newFolder(String name) throws IOException {
        return Files.createTempDirectory(
                Files.createDirectories(Path.of("target").toAbsolutePath()), name);
    }

    /** Returns the port, which is the first group of {@code announcement} in the server's output. */
    public static int start(Path folder, ProcessBuilder command, Pattern announcement)
            throws IOException, InterruptedException {
        Path log = folder.resolve("server.log");
        Process process = command.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        Instant deadline = Instant.now().plus(STARTUP_LIMIT);
        while (process.isAlive() && Instant.now().isBefore(deadline)) {
            Matcher matcher = announcement.matcher(Files.readString(log, ISO_8859_1));
            if (matcher.find()) {
                return Integer.parseInt(matcher.group(1));
            }
            Thread.sleep(50);
        }
        process.destroyForcibly();
        throw new AssertionError("the server did not start:\n" + Files.readString(log, ISO_8859_1));
    }
}
