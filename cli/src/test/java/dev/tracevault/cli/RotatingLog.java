package dev.tracevault.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** An auth log with a new user in each line, which is rotated as logrotate does with {@code delaycompress}. */
final class RotatingLog {
    final Path file;
    final List<String> users = new ArrayList<>();
    private int rotations;

    RotatingLog(Path file) throws IOException {
        this.file = Files.writeString(file, "");
    }

    Path sibling(String suffix) {
        return Path.of(file + suffix);
    }

    String nextLines(int count) {
        StringBuilder lines = new StringBuilder();
        for (int line = 0; line < count; line++) {
            String user = "file" + users.size();
            users.add(user);
            lines.append(CollectLogsTest.line(user));
        }
        return lines.toString();
    }

    void write(int lines) throws IOException {
        Files.writeString(file, nextLines(lines), StandardOpenOption.APPEND);
    }

    void rotate(boolean copyTruncate) throws IOException {
        for (int number = rotations; number >= 2; number--) {
            Files.move(sibling("." + number + ".gz"), sibling("." + (number + 1) + ".gz"));
        }
        if (rotations++ > 0) {
            compress(Files.move(sibling(".1"), sibling(".2")), "gz");
        }
        if (copyTruncate) {
            Files.copy(file, sibling(".1"));
        } else {
            Files.move(file, sibling(".1"));
        }
        Files.writeString(file, "");
    }

    static void compress(Path plain, String extension) throws IOException {
        String format =
                switch (extension) {
                    case "zst" -> "zstd";
                    case "bz2" -> "bzip2";
                    default -> extension;
                };
        try (OutputStream stored = Files.newOutputStream(Path.of(plain + "." + extension));
                OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, stored)) {
            Files.copy(plain, out);
        }
        Files.delete(plain);
    }
}
