package dev.tracevault.vault.folder;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.vault.file.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * The remains of files that are set aside. They must leave {@code tables/}, or Hive would read them, and they wait in
 * {@code _damaged/} until they are rebuilt, restored, given up or expired.
 */
public final class DamagedFiles {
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
