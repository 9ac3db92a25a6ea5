package dev.tracevault.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs shell lines in a folder that has its own vault and keystore, and a link to the launcher on the PATH. */
final class Processes {
    record Running(Process process, Path out, Path err) {
        Outcome finish() throws IOException, InterruptedException {
            return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
        }

        Running awaitMessage(String text) throws Exception {
            RunningServer.await(
                    () -> Files.readString(err).contains(text) || !process.isAlive(), () -> "it never said " + text);
            assertThat(err).content().contains(text);
            return this;
        }

        /** The port of an input that a server has announced, such as "flows on udp". */
        int port(String input) throws IOException {
            return RunningServer.portIn(Files.readString(err), input);
        }
    }

    private final Path folder;

    Processes(Path folder, Path launcher) throws IOException {
        this.folder = folder;
        Path bin = Files.createDirectory(folder.resolve("bin")).toRealPath();
        Files.createSymbolicLink(bin.resolve("tracevault"), bin.relativize(launcher.toRealPath()));
    }

    Running start(String line) throws IOException {
        Path out = Files.createTempFile(folder, "out", ".txt");
        Path err = Files.createTempFile(folder, "err", ".txt");
        // As a file, the line is UTF-8 whatever the locale of the tests.
        Path script = Files.writeString(Files.createTempFile(folder, "line", ".sh"), line);
        ProcessBuilder builder = new ProcessBuilder("bash", "-o", "pipefail", script.toString())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().remove("TRACEVAULT_VAULT");
        builder.environment()
                .put("TRACEVAULT_KEYSTORE", folder.resolve("keystore").toString());
        builder.environment().put("PATH", folder.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        Process process = builder.start();
        process.getOutputStream().close();
        return new Running(process, out, err);
    }

    Outcome run(String line) throws IOException, InterruptedException {
        return start(line).finish();
    }

    List<String> query(String sql) throws IOException, InterruptedException {
        return run("tracevault sql --format tsv '" + sql + "'").rows();
    }
}
