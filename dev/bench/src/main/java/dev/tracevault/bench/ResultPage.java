package dev.tracevault.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Markdown page in which each benchmark's results stand between {@code <!-- NAME -->} and {@code <!-- end -->}. */
record ResultPage(Path file) {
    private static final String END = "<!-- end -->";

    void replace(String name, String results) throws IOException {
        String page = Files.readString(file);
        String marker = "<!-- " + name + " -->";
        int start = page.indexOf(marker);
        int end = page.indexOf(END, start);
        if (start < 0 || end < 0) {
            throw new IOException(file + " has no " + marker + " with " + END + " after it");
        }
        Files.writeString(
                file, page.substring(0, start) + marker + "\n" + results.strip() + "\n" + page.substring(end));
    }
}
