package dev.tracevault.vault.folder;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * The remains of files that are set aside. They must leave {@code tables/}, or Hive would read them, and they wait in
 * {@code _damaged/} until they are rebuilt, restored, given up or expired. Files that are in no commit wait there too.
 */
public final class DamagedFiles {
    private static final Pattern DAY = Pattern.compile("day=(\\d{4}-\\d\\d-\\d\\d)");

    private DamagedFiles() {}

    /** Moves whatever is left of these files out of the way. */
    public static void add(Layout layout, List<DataFile> files) {
        for (DataFile file : files) {
            for (Path place : List.of(layout.staged(file), layout.placed(file))) {
                if (Files.exists(place)) {
                    // Sync the log first, or a power cut could bring back a snapshot whose file has been moved away.
                    DurableFiles.syncFolder(layout.log());
                    DurableFiles.delete(layout.setAside(file));
                    move(layout, place, layout.setAside(file));
                }
            }
        }
    }

    /** Puts a file that matches the log back in its place, over any other version of it. */
    public static void putBack(Layout layout, DataFile file, Path intact) {
        if (!intact.equals(layout.placed(file))) {
            DurableFiles.delete(layout.placed(file));
            move(layout, intact, layout.placed(file));
        }
        DurableFiles.delete(layout.staged(file));
        DurableFiles.delete(layout.setAside(file));
    }

    /** Moves files that are in no commit out of the way. */
    public static void addUnlisted(Layout layout, List<Path> files) {
        for (Path file : files) {
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
                DurableFiles.delete(layout.unlisted(file));
                move(layout, file, layout.unlisted(file));
            }
        }
    }

    /** Deletes the files that are in no commit and are from before this time. */
    public static void deleteUnlisted(Layout layout, long beforeMicros) {
        Layout.namesIn(layout.damaged()).stream()
                .filter(name -> name.startsWith(Layout.UNLISTED_PREFIX))
                .map(layout.damaged()::resolve)
                .filter(file -> newestMicrosOf(file) < beforeMicros)
                .forEach(DurableFiles::delete);
    }

    /** The end of the day that the file's folder named, or else the time when it was written. */
    private static long newestMicrosOf(Path file) {
        Optional<LocalDate> day = dayIn(file.getFileName().toString());
        try {
            return day.isPresent()
                    ? startOf(day.get().plusDays(1)) - 1
                    : Files.getLastModifiedTime(file).to(TimeUnit.MICROSECONDS);
        } catch (NoSuchFileException deletedOrDanglingLink) {
            return 0;
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }

    /** The day that a file's path or name claims for its rows. */
    public static Optional<LocalDate> dayIn(String path) {
        try {
            return DAY.matcher(path).results().findFirst().map(day -> LocalDate.parse(day.group(1)));
        } catch (DateTimeParseException noSuchDay) {
            return Optional.empty();
        }
    }

    public static long startOf(LocalDate day) {
        return TimeUnit.DAYS.toMicros(day.toEpochDay());
    }

    private static void move(Layout layout, Path source, Path target) {
        layout.store().createFolders(List.of(DurableFiles.folderOf(target)));
        try {
            layout.store().move(source, target);
        } catch (NoSuchFileException moved) {
            // Another writer has just done the same.
        } catch (IOException e) {
            throw FileErrors.cannot("move", source, e);
        }
        DurableFiles.syncFolder(DurableFiles.folderOf(target));
    }
}
