package dev.tracevault.vault;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.folder.RetiredFiles;
import dev.tracevault.vault.log.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Files in a vault's folder that hold rows or evidence but are no part of the vault, so that no scan finds them. */
public final class Leftovers {
    private final Vault vault;
    private final Layout layout;

    public Leftovers(Vault vault) {
        this.vault = vault;
        this.layout = new Layout(vault.folder());
    }

    public long count() {
        return removed().size() + RetiredFiles.count(layout) + countUncommitted();
    }

    /** How many files writers have staged and not committed. Those of dead writers go when a transaction begins. */
    public long countUncommitted() {
        return unlistedIn(layout.staging()).stream()
                .map(Path::toString)
                .filter(name -> name.endsWith(".orc") || name.endsWith(".sealed"))
                .count();
    }

    /** Deletes the files that commits have removed, and that their writers died before deleting. */
    public void deleteRemoved() {
        List<Path> files = removed();
        if (!files.isEmpty()) {
            // Sync the log first, or a power cut could bring back a snapshot whose files are deleted.
            DurableFiles.syncFolder(layout.log());
            layout.store().forEach(files, DurableFiles::delete);
            files.stream().map(DurableFiles::folderOf).distinct().forEach(DurableFiles::syncFolder);
        }
    }

    /** Deletes all but the staged files. The retired ones go last, so that a file which is being retired is not missed. */
    public void delete() {
        deleteRemoved();
        RetiredFiles.deleteAll(layout);
    }

    private List<Path> removed() {
        Snapshot snapshot = vault.snapshot();
        List<Path> places = snapshot.removedFiles().stream()
                .flatMap(file -> Stream.of(layout.staged(file), layout.placed(file)))
                .toList();
        Stream<Path> undeleted = layout.store()
                .map(places, place -> Files.exists(place) ? List.of(place) : List.<Path>of())
                .stream()
                .flatMap(List::stream);
        return Stream.concat(undeleted, unlistedIn(layout.damaged()).stream()).toList();
    }

    /** The folder is listed before the log is read, so a file that is committed meanwhile counts as listed. */
    private List<Path> unlistedIn(Path folder) {
        List<String> names = Layout.namesIn(folder);
        Snapshot snapshot = vault.snapshot();
        Set<String> listed = Stream.concat(snapshot.allFiles().stream(), snapshot.setAside().stream())
                .map(DataFile::name)
                .collect(Collectors.toSet());
        return names.stream()
                .filter(name -> !listed.contains(name))
                .map(folder::resolve)
                .toList();
    }
}
