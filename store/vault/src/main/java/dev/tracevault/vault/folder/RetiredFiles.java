package dev.tracevault.vault.folder;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Files that compaction has replaced. They must leave {@code tables/} at once, or Hive would count their rows twice.
 * They wait in {@code _retired/MILLIS/} so that queries which are already running can finish.
 */
public final class RetiredFiles {
    private static final Duration GRACE = Duration.ofHours(1);
    /** A retired file's name: the time of its first row, and then its old name. */
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})-.*\\.old");

    private RetiredFiles() {}

    public static void add(Layout layout, List<DataFile> files) {
        Path folder = layout.retired().resolve(Long.toString(System.currentTimeMillis()));
        // Sync the log first, or a power cut could bring back a snapshot whose files have been moved away.
        DurableFiles.syncFolder(layout.log());
        layout.store().createFolders(List.of(folder));
        layout.store().forEach(files, file -> {
            try {
                layout.store().move(layout.placed(file), folder.resolve(nameOf(file)));
            } catch (NoSuchFileException stillStaged) {
                // A file that is still in staging is deleted rather than retired.
            } catch (IOException e) {
                throw FileErrors.cannot("retire", layout.placed(file), e);
            }
        });
    }

    public static Optional<Path> find(Layout layout, DataFile file) {
        return folders(layout)
                .map(folder -> folder.resolve(nameOf(file)))
                .filter(Files::exists)
                .findFirst();
    }

    public static void deleteOld(Layout layout) {
        long oldest = Instant.now().minus(GRACE).toEpochMilli();
        folders(layout)
                .filter(folder -> Long.parseLong(folder.getFileName().toString()) <= oldest)
                .forEach(folder -> {
                    delete(layout, folder, name -> true);
                    DurableFiles.delete(folder);
                });
    }

    public static void deleteStartingBefore(Layout layout, long micros) {
        folders(layout)
                .forEach(folder -> delete(layout, folder, name -> {
                    Matcher parts = NAME.matcher(name);
                    return parts.matches() && Long.parseLong(parts.group(1)) < micros;
                }));
    }

    public static long count(Layout layout) {
        return folders(layout)
                .mapToLong(folder -> Layout.namesIn(folder).size())
                .sum();
    }

    /** Deletes every retired file, even one that a running query still needs. */
    public static void deleteAll(Layout layout) {
        folders(layout).forEach(folder -> delete(layout, folder, name -> true));
    }

    private static void delete(Layout layout, Path folder, Predicate<String> names) {
        layout.store()
                .forEach(
                        Layout.namesIn(folder).stream()
                                .filter(names)
                                .map(folder::resolve)
                                .toList(),
                        DurableFiles::delete);
    }

    private static String nameOf(DataFile file) {
        return file.minTsMicros() + "-" + file.name() + ".old";
    }

    private static Stream<Path> folders(Layout layout) {
        return Layout.namesIn(layout.retired()).stream()
                .filter(name -> name.matches("\\d{1,18}"))
                .map(layout.retired()::resolve);
    }
}
