package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.Tarball;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that {@code demo} prints can be pasted into a shell, although tracevault is not on its PATH. */
class DemoCommandsIT {
    private interface UserShell {
        /** Runs a line that must succeed, and returns all that it printed. */
        String run(String line) throws Exception;
    }

    @TempDir
    Path folder;

    @Test
    void workFromAnInstalledTarball() throws Exception {
        Tarball tarball = new Tarball(folder);
        pasteWhatTheDemoPrints(
                "'" + tarball.root().resolve("bin/tracevault") + "' demo --dir 'my demo'",
                line -> tarball.run(0, "export XDG_CACHE_HOME=/dev/null; " + line));
    }

    @Test
    @Tag("slow")
    void workFromACheckout() throws Exception {
        Path launcher = Outside.projectRoot().resolve("tracevault");
        Processes shell = new Processes(folder, launcher);
        Files.delete(folder.resolve("bin/tracevault"));
        Files.createSymbolicLink(folder.resolve("tracevault"), launcher);
        pasteWhatTheDemoPrints(
                "./tracevault demo", line -> shell.run(line + " 2>&1").expect(0).out());
    }

    private static void pasteWhatTheDemoPrints(String demoCommand, UserShell shell) throws Exception {
        String printed = shell.run(demoCommand);
        assertThat(shell.run(find("Try next:\n  (.*)", printed).get(0))).contains(Incident.ATTACKER, "deploy");

        List<String> tour = find("(?m)^\\$ (.*)", printed);
        assertThat(shell.run(tour.get(0))).contains("IPv6");
        assertThat(shell.run(tour.get(tour.size() - 1))).contains("scan-then-login");
    }

    private static List<String> find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
