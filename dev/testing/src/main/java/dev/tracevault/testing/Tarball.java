package dev.tracevault.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assertions;

/** The tarball that Maven has just made, unpacked read-only, for a user who is not root. */
public final class Tarball {
    private final Path root;
    private final Path home;

    public Tarball(Path folder) throws IOException, InterruptedException {
        root = Files.createDirectory(folder.resolve("an installation"));
        home = Files.createDirectory(folder.resolve("home"));
        Outside.run(
                "tar", "xzf", System.getProperty("tracevault.tarball"), "--strip-components=1", "-C", root.toString());
        Files.createSymbolicLink(home.resolve("tracevault"), root.resolve("bin/tracevault"));
        Outside.run("chmod", "-R", "a-w", root.toString());
        Outside.run("chmod", "a+rwx", folder.toString(), home.toString());
    }

    public Path root() {
        return root;
    }

    /** Runs a shell line in the user's home, where {@code ./tracevault} is a link, and returns all that it printed. */
    public String run(int expectedStatus, String line) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        if (System.getProperty("user.name").equals("root")) {
            command.addAll(
                    List.of(Outside.program("setpriv").toString(), "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        command.addAll(List.of("sh", "-ec", line));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(home.toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("PATH", "/usr/bin:/bin");
        builder.environment().put("HOME", home.toString());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process process = builder.start();
        process.getOutputStream().close();
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        Assertions.assertEquals(expectedStatus, process.waitFor(), printed);
        return printed;
    }
}
