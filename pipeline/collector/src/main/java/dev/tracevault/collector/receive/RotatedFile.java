package dev.tracevault.collector.receive;

import dev.tracevault.io.DurableFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file beside a followed log whose name says that it may hold that log's earlier lines.
 *
 * @param suffix what its name adds to the log's, apart from a compressor's extension
 */
record RotatedFile(Path path, String suffix, State state) {
    private static final Pattern COMPRESSED = Pattern.compile("\\.(gz|xz|zst|bz2|lz4)$");
    private static final Pattern NUMBER = Pattern.compile("\\.\\d{1,5}");
    private static final Pattern DATE = Pattern.compile("[._-]\\d{4}[._-]?\\d\\d[\\d._:T-]*");

    /** What identifies a file's content, and does not change when the file is renamed. */
    record State(@Nullable Object key, long bytes, Instant modified, boolean isReadable) {}

    /** Returns the log's rotated files, oldest first. If the log is a link, those beside its target are included. */
    static List<RotatedFile> listBeside(Path log) throws IOException {
        List<RotatedFile> files = listIn(log);
        if (Files.isSymbolicLink(log) && Files.exists(log)) {
            files.addAll(listIn(log.toRealPath()));
        }
        List<RotatedFile> rotations =
                files.stream().filter(RotatedFile::hasRotationName).toList();
        // Compression or a late line can change a file's time, so the names decide the order wherever they follow one
        // pattern.
        Comparator<RotatedFile> order = rotations.stream().allMatch(file -> file.number() >= 0)
                ? Comparator.comparingInt(file -> -file.number())
                : rotations.stream().allMatch(file -> DATE.matcher(file.suffix).matches())
                        ? Comparator.comparing(RotatedFile::suffix)
                        : Comparator.comparing(file -> file.state.modified);
        files.sort(Comparator.comparing(RotatedFile::hasRotationName)
                .thenComparing(order)
                .thenComparing(RotatedFile::path));
        return files;
    }

    /** A file with any other name could be a different log, so it is read only if its content is already known. */
    boolean hasRotationName() {
        return number() >= 0 || DATE.matcher(suffix).matches() || suffix.isEmpty() || suffix.equals(".old");
    }

    /** A compressor removes the original once it is done. */
    boolean isBeingCompressed() {
        String original = COMPRESSED.matcher(path.toString()).replaceFirst("");
        return !original.equals(path.toString()) && Files.exists(Path.of(original));
    }

    OpenLog open() throws IOException {
        return OpenLog.open(path, state.key);
    }

    private int number() {
        return NUMBER.matcher(suffix).matches() ? Integer.parseInt(suffix.substring(1)) : -1;
    }

    private static List<RotatedFile> listIn(Path log) throws IOException {
        List<Path> paths;
        try (Stream<Path> listed = Files.list(DurableFiles.folderOf(log))) {
            paths = listed.toList();
        } catch (NoSuchFileException | AccessDeniedException unlisted) {
            paths = List.of();
        }
        String logName = String.valueOf(log.getFileName());
        List<RotatedFile> files = new ArrayList<>();
        for (Path path : paths) {
            String name = String.valueOf(path.getFileName());
            String suffix = name.equals(logName) ? null : suffixOf(name, logName);
            if (suffix == null) {
                continue;
            }
            try {
                BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
                if (file.isRegularFile() && file.size() > 0) {
                    Instant modified = file.lastModifiedTime().toInstant();
                    files.add(new RotatedFile(
                            path, suffix, new State(file.fileKey(), file.size(), modified, Files.isReadable(path))));
                }
            } catch (NoSuchFileException renamed) {
                // It is found under its new name next time.
            }
        }
        return files;
    }

    /** The suffix follows the name (auth.log.1), or comes before its extension (auth.1.log). */
    private static @Nullable String suffixOf(String name, String logName) {
        if (name.startsWith(logName)) {
            return COMPRESSED.matcher(name.substring(logName.length())).replaceFirst("");
        }
        int dot = logName.lastIndexOf('.');
        if (dot <= 0 || !name.startsWith(logName.substring(0, dot))) {
            return null;
        }
        String rest = COMPRESSED.matcher(name.substring(dot)).replaceFirst("");
        String extension = logName.substring(dot);
        String suffix = rest.endsWith(extension) ? rest.substring(0, rest.length() - extension.length()) : "";
        return NUMBER.matcher(suffix).matches() || DATE.matcher(suffix).matches() ? suffix : null;
    }
}
