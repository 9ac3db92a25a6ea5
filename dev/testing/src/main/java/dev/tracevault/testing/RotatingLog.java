package dev.tracevault.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** An auth log with a new user in each line, which is rotated as logrotate does with {@code delaycompress}. */
public final class RotatingLog {
    public final Path file;
    public final List<String> users = new ArrayList<>();
    private int rotations;

    public RotatingLog(Path file) throws IOException {
        this.file = Files.writeString(file, "");
    }

    public Path sibling(String suffix) {
        return Path.of(file + suffix);
    }

    public String nextLines(int count) {
        StringBuilder lines = new StringBuilder();
        for (int line = 0; line < count; line++) {
            String user = "file" + users.size();
            users.add(user);
            lines.append(AuthLines.failedLogin(user));
        }
        return lines.toString();
    }

    public void write(int lines) throws IOException {
        Files.writeString(file, nextLines(lines), StandardOpenOption.APPEND);
    }

    public void rotate(boolean copyTruncate) throws IOException {
        for (int number = rotations; number >= 2; number--) {
            Files.move(sibling("." + number + ".gz"), sibling("." + (number + 1) + ".gz"));
        }
        if (rotations++ > 0) {
            Path second = Files.move(sibling(".1"), sibling(".2"));
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(sibling(".2.gz")))) {
                Files.copy(second, out);
            }
            Files.delete(second);
        }
        if (copyTruncate) {
            Files.copy(file, sibling(".1"));
        } else {
            Files.move(file, sibling(".1"));
        }
        Files.writeString(file, "");
    }
}
